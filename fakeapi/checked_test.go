package fakeapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/podstorm/podstorm/internal/apiext"
)

const checkedGPU = "example.com/gpu"

type podTrait func(*corev1.Pod)

func zonedNode(name, zone string) *corev1.Node {
	room := corev1.ResourceList{"cpu": resource.MustParse("4"), "pods": resource.MustParse("1000")}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": zone}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
}

func podWith(name string, traits ...podTrait) *corev1.Pod {
	pod := newPod(name)
	for _, trait := range traits {
		trait(pod)
	}
	return pod
}

func needing(name corev1.ResourceName, amount string) podTrait {
	return func(p *corev1.Pod) {
		p.Spec.Containers[0].Resources.Limits = corev1.ResourceList{name: resource.MustParse(amount)}
	}
}

func inApp(app string) podTrait {
	return func(p *corev1.Pod) { p.Labels = map[string]string{"app": app} }
}

func onPort80(p *corev1.Pod) {
	p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
}

func zoneTerms(app string) []corev1.PodAffinityTerm {
	return []corev1.PodAffinityTerm{{TopologyKey: "zone", LabelSelector: ofApp(app)}}
}

func shunning(terms []corev1.PodAffinityTerm) podTrait {
	return func(p *corev1.Pod) {
		p.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	}
}

func seeking(app string) podTrait {
	return func(p *corev1.Pod) {
		p.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: zoneTerms(app)}}
	}
}

func spreading(app string) podTrait {
	return func(p *corev1.Pod) {
		p.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{MaxSkew: 1, TopologyKey: "zone", WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: ofApp(app)},
		}
	}
}

// contested has the nodes a1, a2 and b1, and a binding by someone else, so that no worker is alone.
func contested(t testing.TB) cluster {
	c := newCluster(t)
	c.add(t, zonedNode("a1", "a"), zonedNode("a2", "a"), zonedNode("b1", "b"), newPod("stranger"))
	check(t, c.bind(t.Context(), "stranger", "elsewhere"))
	return c
}

// submit posts one batch of bindings, each as "pod node", and returns the cause for each.
func (c cluster) submit(t testing.TB, by apiext.Check, bindings ...string) []apiext.Cause {
	t.Helper()
	batch := apiext.BindingBatch{Check: &by}
	for _, binding := range bindings {
		pod, node, _ := strings.Cut(binding, " ")
		batch.Items = append(batch.Items, apiext.Binding{Namespace: "default", Name: pod, Node: node})
	}
	result, err := c.postBatch(t, batch)
	check(t, err)
	causes := make([]apiext.Cause, len(bindings))
	for _, refusal := range result.Refused {
		if causes[refusal.Index] = refusal.Cause; refusal.Status.Code != http.StatusConflict || refusal.Cause == "" {
			t.Fatalf("%s: got %+v, want a 409 with a cause", bindings[refusal.Index], refusal)
		}
	}
	return causes
}

func (c cluster) wantCause(t testing.TB, by apiext.Check, binding string, want apiext.Cause) {
	t.Helper()
	if got := c.submit(t, by, binding)[0]; got != want {
		t.Errorf("%s by %s: got the cause %q, want %q", binding, by.Worker, got, want)
	}
}

var someWorker = apiext.Check{Worker: "w"}

func waiving(waiver apiext.Waiver) apiext.Check {
	return apiext.Check{Worker: "w", Profiles: map[string]apiext.Waiver{corev1.DefaultSchedulerName: waiver}}
}

func TestEachFilterRefusesWithinOneBatchUnlessItIsOff(t *testing.T) {
	tainted, cordoned := zonedNode("tainted", "a"), zonedNode("cordoned", "a")
	tainted.Spec.Taints, cordoned.Spec.Unschedulable = []corev1.Taint{{Key: "k", Effect: corev1.TaintEffectNoSchedule}}, true
	disk := func(p *corev1.Pod) {
		p.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{TargetPortal: "host", IQN: "iqn.2001-04.com.example:disk"}}}}
	}
	inB := func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{"zone": "b"} }
	// The first pod goes to a1. The second may not go to bad, and may go to good.
	for name, test := range map[string]struct {
		cause             apiext.Cause
		filter, bad, good string
		first, second     []podTrait
	}{
		"cpu":        {apiext.CauseResources, "NodeResourcesFit", "a1", "a2", []podTrait{needing("cpu", "3")}, []podTrait{needing("cpu", "2")}},
		"port":       {apiext.CausePorts, "NodePorts", "a1", "a2", []podTrait{onPort80}, []podTrait{onPort80}},
		"disk":       {apiext.CauseVolumes, "VolumeRestrictions", "a1", "a2", []podTrait{disk}, []podTrait{disk}},
		"taint":      {apiext.CauseTaints, "TaintToleration", "tainted", "a2", nil, nil},
		"cordon":     {apiext.CauseCordon, "NodeUnschedulable", "cordoned", "a2", nil, nil},
		"selector":   {apiext.CauseNodeAffinity, "NodeAffinity", "a2", "b1", nil, []podTrait{inB}},
		"spread":     {apiext.CauseSpread, "PodTopologySpread", "a2", "b1", []podTrait{inApp("x")}, []podTrait{inApp("x"), spreading("x")}},
		"affinity":   {apiext.CausePodAffinity, "InterPodAffinity", "b1", "a2", []podTrait{inApp("x")}, []podTrait{seeking("x")}},
		"shuns":      {apiext.CauseAntiAffinity, "InterPodAffinity", "a2", "b1", []podTrait{inApp("x")}, []podTrait{shunning(zoneTerms("x"))}},
		"is shunned": {apiext.CauseAntiAffinity, "InterPodAffinity", "a2", "b1", []podTrait{shunning(zoneTerms("x"))}, []podTrait{inApp("x")}},
	} {
		t.Run(name, func(t *testing.T) {
			c := contested(t)
			c.add(t, tainted.DeepCopy(), cordoned.DeepCopy(), podWith("first", test.first...), podWith("second", test.second...), podWith("third", test.second...))
			got := c.submit(t, someWorker, "first a1", "second "+test.bad, "second absent", "second "+test.good, "second "+test.good)
			if want := []apiext.Cause{"", test.cause, apiext.CauseMissingNode, "", apiext.CauseAlreadyBound}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
			check(t, c.pods.Delete(t.Context(), "second", metav1.DeleteOptions{}))
			off := apiext.Waiver{Filters: []string{test.filter}}
			c.wantCause(t, apiext.Check{Worker: "w", Profiles: map[string]apiext.Waiver{"another": off}}, "third "+test.bad, test.cause)
			c.wantCause(t, waiving(off), "third "+test.bad, "")
		})
	}
}

func TestIgnoredResourcesNeedNoRoom(t *testing.T) {
	c := contested(t)
	c.add(t, podWith("p", needing(checkedGPU, "1")), podWith("q", needing(checkedGPU, "1")))
	c.wantCause(t, someWorker, "p a1", apiext.CauseResources)
	c.wantCause(t, waiving(apiext.Waiver{IgnoredResources: []string{checkedGPU}}), "p a1", "")
	c.wantCause(t, waiving(apiext.Waiver{IgnoredResourceGroups: []string{"example.com"}}), "q a1", "")
}

func (c cluster) mergePod(t testing.TB, name, patch string, subresource ...string) {
	t.Helper()
	_, err := c.pods.Patch(t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	check(t, err)
}

func TestANomineeKeepsItsRoomFromPodsThatDoNotOutrankIt(t *testing.T) {
	c, big := contested(t), needing("cpu", "3")
	urgent := func(p *corev1.Pod) { p.Spec.PriorityClassName = "system-cluster-critical" }
	foreign := func(p *corev1.Pod) { p.Spec.SchedulerName = "another" }
	c.add(t, podWith("n1", big), podWith("n2", big), podWith("foreign", big, foreign), podWith("equal", big), podWith("late", big), podWith("urgent", big, urgent))
	nominate := func(pod, node string) { c.mergePod(t, pod, `{"status":{"nominatedNodeName":"`+node+`"}}`, "status") }
	nominate("n1", "a1")
	nominate("n2", "a2")
	nominate("foreign", "b1")
	c.wantCause(t, someWorker, "equal a1", apiext.CauseNominated)
	c.wantCause(t, someWorker, "urgent a1", "")
	nominate("equal", "a2")
	c.wantCause(t, someWorker, "equal a2", "")
	c.wantCause(t, apiext.Check{Worker: "w", Profiles: map[string]apiext.Waiver{"another": {}}}, "late b1", apiext.CauseNominated)
	c.wantCause(t, someWorker, "late b1", "")
}

func TestTheCheckFollowsNamespacesAndVolumes(t *testing.T) {
	c, terms := contested(t), zoneTerms("x")
	terms[0].NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "loud"}}
	claiming := func(p *corev1.Pod) {
		p.Spec.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	}
	c.add(t, podWith("resident", inApp("x")), podWith("p", shunning(terms)), podWith("user", claiming))
	c.wantCause(t, someWorker, "resident a1", "")
	label := func(tier string) {
		_, err := c.core.Namespaces().Patch(t.Context(), "default", types.MergePatchType, []byte(`{"metadata":{"labels":{"tier":"`+tier+`"}}}`), metav1.PatchOptions{})
		check(t, err)
	}
	label("loud")
	c.wantCause(t, someWorker, "p a2", apiext.CauseAntiAffinity)
	label("quiet")
	c.wantCause(t, someWorker, "p a2", "")

	c.wantCause(t, someWorker, "user b1", apiext.CauseVolumes)
	volume := newVolume("disk", "", "1Gi")
	volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{"b"}}},
	}}}}
	c.add(t, volume, newClaim("data", "", "1Gi"))
	c.wantCause(t, someWorker, "user a1", apiext.CauseVolumes)
	c.wantCause(t, someWorker, "user b1", "")
}

func (c cluster) versionOfPod(t testing.TB, name string) uint64 {
	version, err := strconv.ParseUint(c.get(t, name).ResourceVersion, 10, 64)
	check(t, err)
	return version
}

// A node that does not exist shows whether a binding is checked.
func TestOnlyAWorkerThatKnowsOfEveryBindingGoesUnchecked(t *testing.T) {
	opts := onSharedEtcd(t)
	c := start(t, opts, runtime.ContentTypeProtobuf)
	forged := func(p *corev1.Pod) { p.Annotations = map[string]string{apiext.CheckedAnnotation: "forged"} }
	c.add(t, zonedNode("a1", "a"), podWith("p0", forged), newPod("p1"), newPod("p2"), podWith("p3", onPort80), podWith("p4", onPort80))
	first := apiext.Check{Worker: "first"}
	c.wantCause(t, first, "p0 absent", "")
	c.wantCause(t, first, "p1 absent", "")
	listed := c.versionOfPod(t, "p1")
	c.wantCause(t, apiext.Check{Worker: "early", Since: listed - 1}, "p2 absent", apiext.CauseMissingNode)
	second := apiext.Check{Worker: "second", Since: listed}
	c.wantCause(t, second, "p2 absent", "")
	c.wantCause(t, first, "p3 absent", apiext.CauseMissingNode)
	c.wantCause(t, first, "p3 a1", "")
	c.wantCause(t, second, "p4 a1", apiext.CausePorts)
	for pod, want := range map[string]string{"p0": "", "p2": "", "p3": "first"} {
		if got := c.get(t, pod).Annotations[apiext.CheckedAnnotation]; got != want {
			t.Errorf("%s has the mark %q, want %q", pod, got, want)
		}
	}

	check(t, c.Close())
	c = start(t, opts, runtime.ContentTypeProtobuf)
	result, err := c.postBatch(t, apiext.BindingBatch{Check: &second, Items: []apiext.Binding{{Namespace: "default", Name: "p4", Node: "a1"}}})
	check(t, err)
	if r := result.Refused; len(r) != 1 || r[0].Cause != apiext.CausePorts || r[0].Version != c.versionOfPod(t, "p3") {
		t.Errorf("after a restart: got %+v, want a port conflict at the version of p3", r)
	}
}

// BenchmarkCheckedBinding binds pods with a zone spread. The check costs the difference between its two cases.
func BenchmarkCheckedBinding(b *testing.B) {
	for name, by := range map[string]*apiext.Check{"plain": nil, "checked": &someWorker} {
		b.Run(name, func(b *testing.B) {
			const nodes = 3000
			c := contested(b)
			var objects []runtime.Object
			for i := range nodes {
				objects = append(objects, zonedNode(fmt.Sprint("n", i), string(rune('a'+i%3))))
			}
			items := make([]apiext.Binding, b.N)
			for i := range items {
				items[i] = apiext.Binding{Namespace: "default", Name: fmt.Sprint("p", i), Node: fmt.Sprint("n", i%nodes)}
				objects = append(objects, podWith(items[i].Name, inApp("x"), spreading("x")))
			}
			c.add(b, objects...)
			b.ResetTimer()
			for items := range slices.Chunk(items, apiext.MaxBatch) {
				result, err := c.postBatch(b, apiext.BindingBatch{Items: items, Check: by})
				if err != nil || len(result.Refused) > 0 {
					b.Fatal(err, result.Refused)
				}
			}
		})
	}
}

func TestABadCheckIsRefusedWhole(t *testing.T) {
	c := newCluster(t)
	for want, bad := range map[string]apiext.Check{"check.worker": {}, `"Ports" is not a built-in plugin`: waiving(apiext.Waiver{Filters: []string{"Ports"}})} {
		_, err := c.postBatch(t, apiext.BindingBatch{Check: &bad})
		if wantReason(t, err, metav1.StatusReasonBadRequest); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMetricsCountBindingsAndRefusals(t *testing.T) {
	c := contested(t)
	c.add(t, podWith("p", onPort80), podWith("q", onPort80))
	c.submit(t, someWorker, "p a1", "q a1", "q a1", "q a2")
	wantReason(t, c.bind(t.Context(), "p", "b1"), metav1.StatusReasonConflict)
	c.watch(t, metav1.ListOptions{})
	body, err := c.core.RESTClient().Get().AbsPath(apiext.MetricsPath).SetHeader("Accept", "text/plain").DoRaw(t.Context())
	check(t, err)
	for _, want := range []string{
		`fakeapi_bindings_refused_total{cause="ports"} 2` + "\n", `fakeapi_bindings_refused_total{cause="already-bound"} 1` + "\n",
		`fakeapi_bindings_refused_total{cause="spread"} 0`, `fakeapi_bindings_total{checked="true"} 2`, `fakeapi_bindings_total{checked="false"} 1`,
		`fakeapi_requests_total{method="POST",route="` + apiext.BatchPath + `"} 1`, `fakeapi_watchers{resource="pods"} 1`,
		"\n" + apiext.StartMetric + " ", "\ngo_goroutines ",
	} {
		if !strings.Contains(string(body), want) {
			t.Errorf("the metrics lack %q", want)
		}
	}
	if text := string(body); !strings.Contains(text, "fakeapi_commit_duration_seconds_count ") || strings.Contains(text, "fakeapi_commit_duration_seconds_count 0") {
		t.Error("no commit was counted")
	}
	config := c.RESTConfig()
	config.BearerToken = "wrong"
	wantReason(t, kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient().Get().AbsPath(apiext.MetricsPath).Do(t.Context()).Error(), metav1.StatusReasonUnauthorized)
}
