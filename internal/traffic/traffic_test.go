package traffic

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

var apps = []string{"a", "b", "c"}

// world is a cluster as plain objects, beside the model that has seen its history. A pod's name begins with its caller.
type world struct {
	*Model
	nodes map[string]*corev1.Node
	pods  map[string]*corev1.Pod
}

func newWorld(p *profile.Profile) *world {
	return &world{nodes: map[string]*corev1.Node{}, pods: map[string]*corev1.Pod{}, Model: NewModel(Cell{
		Profile:            p,
		CallerOf:           func(_, name string, _ []byte) string { return name[:1] },
		NamespaceInProfile: func(namespace string) string { return strings.TrimPrefix(namespace, "run-") },
	})}
}

func write[T apikinds.Object](t rapid.TB, w *world, resource string, objects map[string]T, object T, op journal.Op) {
	data, err := object.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	key := keyspace.Key(resource, object.GetNamespace(), object.GetName())
	w.Observe(journal.Change{Op: op, Key: key, Object: data})
	id := object.GetNamespace() + object.GetName()
	if objects[id] = object; op == journal.Deleted {
		delete(objects, id)
	}
}

func (w *world) changeSomething(t *rapid.T) {
	op := rapid.SampledFrom([]journal.Op{journal.Created, journal.Updated, journal.Updated, journal.Updated, journal.Updated, journal.Deleted}).Draw(t, "op")
	seldom := func(what string) bool { return rapid.IntRange(0, 9).Draw(t, what) == 5 }
	nodeName := fmt.Sprint("n", rapid.IntRange(0, 5).Draw(t, "node"))
	if w.nodes[nodeName] == nil || seldom("node changes") {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}
		if !seldom("no zone") {
			node.Labels = map[string]string{corev1.LabelTopologyZone: rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "zone")}
		}
		if seldom("failed") {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
		}
		write(t, w, "nodes", w.nodes, node, op)
		return
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: nodeName}, ObjectMeta: metav1.ObjectMeta{
		Namespace: "run-shop", Name: fmt.Sprint(rapid.SampledFrom(apps).Draw(t, "caller"), rapid.IntRange(0, 9).Draw(t, "pod")),
		Labels: map[string]string{"app": rapid.SampledFrom(apps).Draw(t, "app"), "tier": rapid.SampledFrom(apps).Draw(t, "tier")},
	}}
	switch rapid.IntRange(0, 20).Draw(t, "oddity") {
	case 7:
		pod.Namespace = "run-other"
	case 8:
		pod.Spec.NodeName = ""
	case 9:
		pod.Status.Phase = corev1.PodSucceeded
	case 10:
		pod.DeletionTimestamp = new(metav1.Unix(1, 0))
	}
	write(t, w, "pods", w.pods, pod, op)
}

func drawProfile(t *rapid.T) *profile.Profile {
	cost := func(d time.Duration) metav1.Duration { return metav1.Duration{Duration: d} }
	p := &profile.Profile{Traffic: &profile.Traffic{Networks: map[string]profile.Network{
		"net": {SameNode: cost(time.Millisecond), SameZone: cost(10 * time.Millisecond), CrossZone: cost(100 * time.Millisecond), Sidecar: cost(time.Second)},
	}}}
	for _, app := range apps {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: app}, Spec: corev1.ServiceSpec{
			Selector:              map[string]string{"app": app},
			TrafficDistribution:   rapid.SampledFrom([]*string{nil, new("PreferClose"), new("PreferSameZone"), new("PreferSameNode")}).Draw(t, "distribution"),
			InternalTrafficPolicy: rapid.SampledFrom([]*corev1.ServiceInternalTrafficPolicy{nil, new(corev1.ServiceInternalTrafficPolicyCluster), new(corev1.ServiceInternalTrafficPolicyLocal)}).Draw(t, "policy"),
			ClusterIP:             rapid.SampledFrom([]string{"", "", "", corev1.ClusterIPNone}).Draw(t, "clusterIP"),
		}}
		p.Objects = append(p.Objects, service)
		p.Traffic.Calls = append(p.Traffic.Calls, profile.Call{From: rapid.SampledFrom(apps).Draw(t, "from"), To: app, Weight: rapid.IntRange(1, 5).Draw(t, "weight")})
	}
	return p
}

func (w *world) running(wanted func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	for _, pod := range w.pods {
		node := w.nodes[pod.Spec.NodeName]
		if node != nil && node.Status.Conditions == nil && pod.Status.Phase == "" && pod.DeletionTimestamp == nil && wanted(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (w *world) zoneOf(pod *corev1.Pod) string {
	return w.nodes[pod.Spec.NodeName].Labels[corev1.LabelTopologyZone]
}

// offered lists the endpoints that a caller's node would choose among.
func (w *world) offered(spec corev1.ServiceSpec, caller *corev1.Pod, endpoints []*corev1.Pod) []*corev1.Pod {
	onNode := slices.DeleteFunc(slices.Clone(endpoints), func(e *corev1.Pod) bool { return e.Spec.NodeName != caller.Spec.NodeName })
	inZone := slices.DeleteFunc(slices.Clone(endpoints), func(e *corev1.Pod) bool { return w.zoneOf(e) != w.zoneOf(caller) })
	switch {
	case spec.ClusterIP == corev1.ClusterIPNone:
	case spec.InternalTrafficPolicy != nil && *spec.InternalTrafficPolicy == "Local":
		return onNode
	case spec.TrafficDistribution == nil:
	case *spec.TrafficDistribution == "PreferSameNode" && len(onNode) > 0:
		return onNode
	case len(inZone) > 0 && !slices.ContainsFunc(endpoints, func(e *corev1.Pod) bool { return w.zoneOf(e) == "" }):
		return inZone
	}
	return endpoints
}

// everyPair returns the shares of the four paths, and the pods at each end.
func (w *world) everyPair(call profile.Call, spec corev1.ServiceSpec) (shares [4]float64, from, to int) {
	callers := w.running(func(pod *corev1.Pod) bool { return strings.HasPrefix(pod.Name, call.From) })
	endpoints := w.running(func(pod *corev1.Pod) bool { return pod.Namespace == "run-shop" && pod.Labels["app"] == call.To })
	for _, caller := range callers {
		offered := w.offered(spec, caller, endpoints)
		if len(offered) == 0 {
			shares[3] += 1 / float64(len(callers))
		}
		for _, endpoint := range offered {
			path := 2
			if endpoint.Spec.NodeName == caller.Spec.NodeName {
				path = 0
			} else if w.zoneOf(endpoint) == w.zoneOf(caller) {
				path = 1
			}
			shares[path] += 1 / float64(len(callers)*len(offered))
		}
	}
	return shares, len(callers), len(endpoints)
}

func wantPaths(t *rapid.T, what string, got result.Paths, want [4]float64) {
	figures, wanted := []float64{got.SameNode, got.SameZone, got.CrossZone, got.NoEndpoint}, want[:]
	for _, added := range got.Added {
		figures = append(figures, added.MeanMs, *added.WithSidecarMs)
	}
	if answered := want[0] + want[1] + want[2]; answered > 0 {
		mean := (want[0] + 10*want[1] + 100*want[2]) / answered
		wanted = append(wanted, mean, mean+1000)
	}
	if !slices.EqualFunc(figures, wanted, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Fatalf("%s: got %v, want %v", what, figures, wanted)
	}
}

func TestCountsAgreeWithEveryPairOfPods(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProfile(t)
		w := newWorld(p)
		for range rapid.SampledFrom([]int{80, 30, 8}).Draw(t, "changes") {
			w.changeSomething(t)
		}
		got, err := w.Finish()
		if err != nil {
			t.Fatal(err)
		}
		var all [4]float64
		var weights float64
		for i, call := range p.Traffic.Calls {
			shares, callers, endpoints := w.everyPair(call, p.Objects[i].(*corev1.Service).Spec)
			if wantPaths(t, call.To, got.Calls[i].Paths, shares); got.Calls[i].Callers != callers || got.Calls[i].Endpoints != endpoints {
				t.Fatalf("%+v, want %d callers and %d endpoints", got.Calls[i], callers, endpoints)
			}
			weights += float64(call.Weight * min(1, callers))
			for path, share := range shares {
				all[path] += float64(call.Weight) * share
			}
		}
		for path := range all {
			all[path] /= max(1, weights)
		}
		wantPaths(t, "in all", got.Paths, all)
	})
}

func TestADamagedHistoryGivesNoFigures(t *testing.T) {
	w := newWorld(&profile.Profile{Traffic: &profile.Traffic{}})
	w.Observe(journal.Change{Version: 7, Op: journal.Created, Key: keyspace.Key("nodes", "", "n"), Object: []byte{0xff}})
	if got, err := w.Finish(); got != nil || !strings.Contains(fmt.Sprint(err), "version 7") {
		t.Errorf("got %+v, %v", got, err)
	}
}
