package scenario

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

const templates = `
templates:
  small: {kind: Pod, spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 100m}}}]}}
  large: {kind: Pod, metadata: {namespace: shop}, spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 1}}}]}}
  agent: {kind: Pod, spec: {tolerations: [{operator: Exists}], containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
  zoned: {kind: Pod, spec: {nodeSelector: {topology.kubernetes.io/zone: zone-b}, containers: [{name: c, image: i}]}}
  pinned:
    kind: Pod
    spec:
      containers: [{name: c, image: i}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a-00004]}]}]
`

// load reads a profile of these lines and the templates above.
func load(t *testing.T, lines ...string) *profile.Profile {
	t.Helper()
	return loadWhole(t, strings.Join(lines, "\n")+templates)
}

func loadWhole(t *testing.T, text string) *profile.Profile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Load(path, profile.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func build(t *testing.T, p *profile.Profile, point sweep.Point) *Scenario {
	t.Helper()
	s, err := Build(p, point)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func countBy[T any](items []T, key func(T) string) string {
	counts := map[string]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	var words []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprintf("%s=%d", key, counts[key]))
	}
	return strings.Join(words, " ")
}

func stormPods(s *Storm) (pods []*corev1.Pod) {
	for slot := range s.Len() {
		pods = append(pods, s.Pod(slot))
	}
	return pods
}

func TestBasicIsTheYardstick(t *testing.T) {
	p, err := profile.Load("basic", profile.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	cell := sweep.Point{Scheduler: sweep.Schedworker, Nodes: 5000, Workers: 1, Rate: sweep.Max}
	if !slices.Equal(p.Cells(), []sweep.Point{cell}) {
		t.Fatalf("cells are %+v", p.Cells())
	}
	s := build(t, p, cell)
	nodes := countBy(s.Nodes, func(n *corev1.Node) string {
		room := n.Status.Allocatable
		return fmt.Sprintf("%s/%s/%s/%s/%v", room.Cpu(), room.Memory(), room.Pods(), n.Labels[corev1.LabelTopologyZone], n.Spec.Taints)
	})
	if want := "4/32Gi/110/zone-a/[]=1667 4/32Gi/110/zone-b/[]=1667 4/32Gi/110/zone-c/[]=1666"; nodes != want {
		t.Errorf("nodes are %s, want %s", nodes, want)
	}
	spec, _ := json.Marshal(s.Storm.Pod(0).Spec)
	if want := `{"containers":[{"name":"pause","image":"pause:3.10","resources":{"requests":{"cpu":"100m","memory":"500Mi"}}}]}`; string(spec) != want {
		t.Errorf("pods are %s, want %s", spec, want)
	}
	if len(p.Workloads) != 1 || s.Storm.Len() != 50_000 || s.Storm.Warmup() != 0 || len(s.Placed) != 0 {
		t.Errorf("%d workloads, %d pods, %d to warm up, %d placed", len(p.Workloads), s.Storm.Len(), s.Storm.Warmup(), len(s.Placed))
	}
}

func TestBuiltInProfilesFitAndMakeValidObjects(t *testing.T) {
	summaries, err := profile.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	for _, summary := range summaries {
		p, err := profile.Load(summary.Name, profile.Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		if err, shortfalls := Check(p), Shortfalls(p); err != nil || shortfalls != nil {
			t.Errorf("%s: %v, %v", p.Name, err, shortfalls)
		}
		s := build(t, p, p.Cells()[0])
		for _, node := range s.Nodes {
			if errs := apivalidation.Node(node); errs != nil {
				t.Fatalf("%s: %v", p.Name, errs)
			}
		}
		namespaces := slices.Clone(apidefaults.SystemNamespaces)
		for _, object := range s.Objects {
			created := object.DeepCopyObject()
			if apidefaults.Object(created); apivalidation.Object(created) != nil {
				t.Fatalf("%s: %s: %v", p.Name, object.GetName(), apivalidation.Object(created))
			}
			if _, is := object.(*corev1.Namespace); is {
				namespaces = append(namespaces, object.GetName())
			}
		}
		seen := map[string]bool{}
		for _, pod := range append(stormPods(s.Storm), s.Placed...) {
			known := slices.Contains(namespaces, pod.Namespace)
			if errs := apivalidation.Pod(asStored(pod)); errs != nil || seen[pod.Name] || !known {
				t.Fatalf("%s: pod %s/%s is repeated, has no namespace or is invalid: %v", p.Name, pod.Namespace, pod.Name, errs)
			}
			seen[pod.Name] = true
		}
	}
}

// digest covers all that a cell creates, and when.
func digest(t *testing.T, s *Scenario) string {
	hash := sha256.New()
	for _, part := range []any{s.Objects, s.Nodes, s.Placed, stormPods(s.Storm), s.Storm.arrivals} {
		if err := json.NewEncoder(hash).Encode(part); err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func seeded(t *testing.T, seed int) *profile.Profile {
	return load(t, fmt.Sprint("seed: ", seed),
		"cluster: {pools: [{nodes: 20}], placed: [{template: large, pods: 30}]}",
		"workloads: [{template: small, weight: 3}, {template: large}]",
		"load: {pods: 200, warmup: 10, arrival: {shape: poisson}}", "sweep: {rate: 100}")
}

func TestTheSeedAndTheRepeatDecideTheLoad(t *testing.T) {
	p, cell := seeded(t, 7), sweep.Point{Nodes: 20, Rate: 100}
	want := digest(t, build(t, p, cell))
	saved, err := p.Resolved()
	if err != nil {
		t.Fatal(err)
	}
	if digest(t, build(t, loadWhole(t, string(saved)), cell)) != want {
		t.Error("the saved profile offers another load")
	}
	if digest(t, build(t, p, sweep.Point{Nodes: 20, Rate: 100, Percentage: 50, Workers: 2})) != want {
		t.Error("the scheduler's settings change the load")
	}
	otherSeed, otherRepeat := digest(t, build(t, seeded(t, 8), cell)), digest(t, build(t, p, sweep.Point{Nodes: 20, Rate: 100, Repeat: 1}))
	if otherSeed == want || otherRepeat == want || otherSeed == otherRepeat {
		t.Error("another seed or repeat offers the same load")
	}
}

// A change here means that saved profiles no longer repeat their runs.
func TestASeedsLoadNeverChanges(t *testing.T) {
	s := build(t, seeded(t, 7), sweep.Point{Nodes: 20, Rate: 100})
	got := s.Placed[0].Spec.NodeName + " " + s.Placed[29].Spec.NodeName
	for slot := 10; slot < 210; slot += 33 {
		got += fmt.Sprintf(" %s@%v", s.Storm.Pod(slot).Name, s.Storm.At(slot))
	}
	if want := "pool1-00011 pool1-00009 small-10@0s small-43@326.428751ms small-76@644.03698ms small-109@917.090225ms large-142@1.305416798s small-175@1.624387075s small-208@1.972849506s"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func asStored(template *corev1.Pod) *corev1.Pod {
	pod := template.DeepCopy()
	apidefaults.Pod(pod)
	return pod
}

func TestOnlyPodsThatCannotBePreemptedCountAsTakingRoom(t *testing.T) {
	for value, wantShortfall := range map[int]bool{-10: false, 0: true, 10: true} {
		p := loadWhole(t, fmt.Sprintf(`
cluster: {pools: [{nodes: 1}], placed: [{template: old, perNode: 1}]}
objects: [{kind: PriorityClass, metadata: {name: old}, value: %d}]
templates:
  old: {kind: Pod, spec: {priorityClassName: old, containers: &whole [{name: c, image: i, resources: {requests: {cpu: 4}}}]}}
  new: {kind: Pod, spec: {containers: *whole}}
workloads: [{template: new}]
load: {pods: 1}`, value))
		if got := Shortfalls(p); (got != nil) != wantShortfall {
			t.Errorf("beside a pod of priority %d: %q", value, got)
		}
	}
}
