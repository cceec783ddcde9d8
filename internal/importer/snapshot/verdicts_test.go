package snapshot

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/explain"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/testpeer"
)

const probesFile = "testdata/probes.yaml"

const allKinds = "nodes,pods,ns,svc,rc,rs,sts,pc,pdb,pv,pvc,sc,csinodes,csidrivers,csistoragecapacities,volumeattachments,secrets"

func TestARealClusterKeepsItsVerdicts(t *testing.T) {
	program, stack, dir := testpeer.Find(t, "kubectl"), realstack.Start(t), t.TempDir()
	kubectl := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), program, append(args, "--kubeconfig", stack.Kubeconfig, "--cache-dir", dir)...)
		cmd.Stderr = t.Output()
		return cmd.Output()
	}
	// Admission may not have heard of a class yet when the first pod names it.
	eventually(t, func() bool { _, err := kubectl("apply", "--validate=false", "-f", variedCluster); return err == nil })
	_, err := kubectl("patch", "pv", "acme-free", "--subresource=status", "-p", `{"status":{"phase":"Available"}}`)
	must(t, err)

	live, err := FromServer(t.Context(), stack.REST, Options{})
	must(t, err)
	for _, format := range []string{"json", "yaml"} {
		text, err := kubectl("get", allKinds, "-A", "-o", format)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, format), text, 0o600))
		saved, err := FromFiles(t.Context(), []string{filepath.Join(dir, format)}, nil, Options{})
		must(t, err)
		saved.Source = live.Source
		if diff := cmp.Diff(textOf(t, live), textOf(t, saved)); diff != "" {
			t.Errorf("the server and its %s differ:\n%s", format, diff)
		}
	}
	if text := textOf(t, live); strings.Contains(text, secret) {
		t.Errorf("the profile has a secret:\n%s", text)
	}

	objects, probes := fetch(t, stack.REST), only[*corev1.Pod](objectsIn(t, probesFile))
	for _, probe := range probes {
		must(t, apidefaults.Priority(probe, slices.Values(only[*schedulingv1.PriorityClass](objects))))
	}
	want := outcomes(t, objects, probes, same)
	if diff := cmp.Diff(want, outcomes(t, created(t, live), probes, same)); diff != "" {
		t.Errorf("the import changed verdicts:\n%s", diff)
	}
	// The probes are worth something only if they would miss each kind. Budgets have no status without
	// their controller, and the probes have their priorities already.
	for _, kind := range apikinds.Supporting {
		without := slices.DeleteFunc(slices.Clone(objects), func(object apikinds.Object) bool { return kind.Holds(object) })
		if !slices.Contains([]string{"PodDisruptionBudget", "PriorityClass"}, kind.Kind) && cmp.Equal(want, outcomes(t, without, probes, same)) {
			t.Errorf("no probe needs a %s", kind.Kind)
		}
	}
	original, err := explain.Fetch(t.Context(), stack.REST)
	must(t, err)
	described, err := explain.FromProfile(loaded(t, live))
	must(t, err)
	if diff := cmp.Diff(answers(t, original), answers(t, described)); diff != "" {
		t.Errorf("explain reads the profile as another cluster:\n%s", diff)
	}

	in, err := readFiles(t.Context(), []string{filepath.Join(dir, "json")}, nil)
	must(t, err)
	names := newAliases()
	anonymous, err := in.draft(t.Context(), names)
	must(t, err)
	want = outcomes(t, objects, probes, func(node string) string { return names.words[node] })
	for _, probe := range probes {
		names.pod(probe)
	}
	// Messages quote taints and resources.
	ignoreMessage := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Message" }, cmp.Ignore())
	if diff := cmp.Diff(want, outcomes(t, created(t, anonymous), probes, same), ignoreMessage); diff != "" {
		t.Errorf("anonymizing changed verdicts:\n%s", diff)
	}
}

func TestPreemptionStillSparesTheOlderPod(t *testing.T) {
	pod := func(name, node, cpu, meta string, minute int) string {
		return strings.TrimSuffix(podText(name, node, cpu, meta, ""), "}\n") + fmt.Sprintf(", status: {startTime: '2025-01-01T00:%02d:00Z'}}\n", minute)
	}
	const agent = "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: u, controller: true}]"
	probe := plainPod()
	probe.Name, probe.Spec.Priority, probe.Spec.Containers[0].Resources = "probe", new(int32(1)), requirements(corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")})
	apidefaults.Pod(probe)
	// A node gives up its younger pods, and the scheduler takes the node whose victims are the youngest.
	for _, c := range []struct {
		minutes [6]int
		want    map[string]int
	}{
		{[6]int{1, 2, 9, 3, 4, 8}, map[string]int{"a": 1}},
		{[6]int{1, 2, 8, 3, 4, 9}, map[string]int{"b": 1}},
		{[6]int{7, 6, 1, 8, 9, 2}, map[string]int{"b": 2}},
		{[6]int{9, 8, 1, 6, 7, 2}, map[string]int{"a": 2}},
	} {
		text := ""
		for i, node := range []string{"a", "b"} {
			m := c.minutes[3*i:]
			text += nodeText(node, "x", 4) + pod("small-"+node, node, "1", "", m[0]) + pod("agent-"+node, node, "1", agent, m[1]) + pod("big-"+node, node, "2", "", m[2])
		}
		if got := outcomes(t, created(t, imported(t, text)), []*corev1.Pod{probe}, same)[0].Victims; !maps.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// outcome is a verdict without the names of pods.
type outcome struct {
	Feasible []string
	Scores   map[string]map[string]int64
	Message  string
	Victims  map[string]int
}

func outcomes(t *testing.T, objects []apikinds.Object, probes []*corev1.Pod, rename func(node string) string) []outcome {
	verdicts, err := explain.Judge(nil, objects, probes)
	must(t, err)
	return outcomesOf(verdicts, rename)
}

// answers asks about the probes as schedworker explain does.
func answers(t *testing.T, cluster *explain.Snapshot) []outcome {
	text, err := os.ReadFile(probesFile)
	must(t, err)
	manifests := &explain.Manifests{Namespace: "default"}
	manifests.Add(probesFile, text)
	answer, err := explain.Question{Cluster: cluster, Manifests: manifests}.Answer(t.Context())
	must(t, err)
	return outcomesOf(answer.Verdicts, same)
}

func same(node string) string { return node }

func outcomesOf(verdicts []explain.Verdict, rename func(node string) string) (all []outcome) {
	for _, v := range verdicts {
		o := outcome{Message: v.Message, Scores: map[string]map[string]int64{}, Victims: map[string]int{}}
		for _, node := range v.Feasible {
			o.Feasible, o.Scores[rename(node)] = append(o.Feasible, rename(node)), v.Scores[node]
		}
		slices.Sort(o.Feasible)
		if v.Preemption != nil {
			for _, choice := range append(v.Preemption.Ties, *v.Preemption) {
				o.Victims[rename(choice.Node)] = len(choice.Victims)
			}
		}
		all = append(all, o)
	}
	return all
}

// created returns what fakeapi holds once it has been given all that precedes the draft's storm.
func created(t *testing.T, draft importer.Draft) (objects []apikinds.Object) {
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	must(t, err)
	defer server.Close()
	config := server.RESTConfig()
	config.QPS = -1
	client := kubernetes.NewForConfigOrDie(config).RESTClient()
	for _, batch := range built(t, draft, 0).Batches() {
		root := "/api/v1"
		if i := slices.IndexFunc(apikinds.Supporting, func(k apikinds.Kind) bool { return k.Plural == batch.Plural && k.Group != "" }); i >= 0 {
			root = "/apis/" + apikinds.Supporting[i].GroupVersion().String()
		}
		for _, object := range batch.Objects {
			body, err := json.Marshal(object)
			must(t, err)
			where := root
			if object.GetNamespace() != "" {
				where = path.Join(root, "namespaces", object.GetNamespace())
			}
			must(t, client.Post().AbsPath(where, batch.Plural).SetHeader("Content-Type", "application/json").Body(body).Do(t.Context()).Error())
		}
	}
	eventually(t, func() bool {
		objects = fetch(t, config)
		return !slices.ContainsFunc(only[*corev1.PersistentVolume](objects), func(v *corev1.PersistentVolume) bool { return v.Status.Phase == corev1.VolumePending })
	})
	return objects
}

func fetch(t *testing.T, config *rest.Config) (objects []apikinds.Object) {
	_, err := dump.Fetch(t.Context(), config, func(object apikinds.Object) { objects = append(objects, object) })
	must(t, err)
	return objects
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}
