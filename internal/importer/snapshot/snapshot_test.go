package snapshot

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/profile"
)

func nodeText(name, zone string, cpu int) string {
	return fmt.Sprintf("---\n{kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, topology.kubernetes.io/zone: %s}}, "+
		"status: {allocatable: {cpu: %d, memory: 1Ti, pods: 110}}}\n", name, zone, cpu)
}

// podText takes further keys of the metadata and the spec.
func podText(name, node, cpu, meta, spec string) string {
	return fmt.Sprintf("---\n{kind: Pod, metadata: {name: %s, %s}, spec: {nodeName: %s, containers: [{image: a, resources: {requests: {cpu: %s}}}], %s}}\n", name, meta, node, cpu, spec)
}

func stormOf(draft importer.Draft) map[string]int {
	pods, total := map[string]int{}, 0
	for _, w := range draft.Profile.Workloads {
		total += w.Weight
	}
	for _, w := range draft.Profile.Workloads {
		pods[w.Template] = w.Weight * draft.Profile.Load.Pods / total
	}
	return pods
}

func TestTheVariedClusterIsDescribedAndItsGapsAreNamed(t *testing.T) {
	text, err := os.ReadFile(variedCluster)
	must(t, err)
	draft := imported(t, string(text))
	if want := "7 nodes in 4 pools, and 14 pods of 9 shapes"; !strings.Contains(draft.Source, want) {
		t.Errorf("got %q, want %q", draft.Source, want)
	}
	if got, want := slices.Sorted(maps.Keys(stormOf(draft))), []string{"acme-cache", "acme-old", "acme-web"}; !slices.Equal(got, want) {
		t.Errorf("the storm has %q, want %q", got, want)
	}
	wantNotes(t, draft, "1 pod with no node yet", "1 pod on nodes that were not read", "2 pods of DaemonSets", "1 pod that a kubelet runs",
		"3 pods with a claim or a disk", "1 pod that named another", "for want of room: acme-train, acme-old", "the labels job-name, statefulset")
	everywhere := func(p profile.Placement) bool {
		return p.Template == "acme-agent" && p.PerNode == 1 && len(p.Pools) == 1
	}
	if !slices.ContainsFunc(draft.Profile.Cluster.Placed, everywhere) {
		t.Errorf("the DaemonSet would miss the nodes that join its pool: %+v", draft.Profile.Cluster.Placed)
	}
	if twice := imported(t, string(text)+"---\n"+string(text)); textOf(t, twice) != textOf(t, draft) {
		t.Error("objects that were dumped twice changed the profile")
	}

	var few []string
	for _, item := range strings.Split(string(text), "\n- ")[1:] {
		if !strings.Contains(item, "kind: Node\n") && !strings.Contains(item, "kind: Pod\n") && !strings.Contains(item, "kind: Pod,") {
			item = strings.Replace(item, "kind: ", "kind: Other", 1)
		}
		few = append(few, item)
	}
	wantNotes(t, imported(t, "kind: List\nitems:\n- "+strings.Join(few, "\n- ")), "No Services", "No PodDisruptionBudgets", "No Namespaces", "No CSINodes",
		"No StorageClasses", "No PriorityClasses", "The claims of 5 pods", "The owners of 7 pods")
}

func TestEveryNodeAndPodComesBack(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		var text string
		want := map[string]string{}
		names := rapid.SampledFrom([]string{"a", "b.example", "pool-00001", "pool-00009", "pool-2-00004", "c", "d", "e", "7"})
		for i, name := range rapid.SliceOfNDistinct(names, 1, 9, rapid.ID).Draw(t, "nodes") {
			zone, cpu, pods := rapid.SampledFrom([]string{"x", "z", "w"}).Draw(t, "zone"), rapid.IntRange(1, 2).Draw(t, "cpu"), rapid.IntRange(0, 3).Draw(t, "pods")
			text += nodeText(`"`+name+`"`, zone, cpu)
			want[name] = fmt.Sprint(name, " ", zone, " ", cpu) + strings.Repeat(" 600m", pods)
			for j := range pods {
				text += podText(fmt.Sprintf("p%d-%d", i, j), `"`+name+`"`, "600m", "", "")
			}
		}
		draft, err := FromFiles(ctx, []string{"-"}, strings.NewReader(text), Options{})
		must(t, err)
		s, got := built(t, draft, 0), map[string]string{}
		for _, node := range s.Nodes {
			got[node.Name] = fmt.Sprint(node.Labels[corev1.LabelHostname], " ", node.Labels[corev1.LabelTopologyZone], " ", node.Status.Allocatable.Cpu())
		}
		for _, pod := range s.Placed {
			got[pod.Spec.NodeName] += " " + pod.Spec.Containers[0].Resources.Requests.Cpu().String()
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestScalingKeepsZonesAndFullness(t *testing.T) {
	var text strings.Builder
	for i := range 120 { // In order of name, the nodes go from empty to full, and a third are in the first zone.
		name := fmt.Sprintf("n%03d", i)
		text.WriteString(nodeText(name, []string{"x", "z", "z"}[i/40], 8))
		for j := range i / 10 {
			text.WriteString(podText(fmt.Sprint(name, "-", j), name, "500m", "", ""))
		}
	}
	draft := imported(t, text.String())
	for nodes, tolerance := range map[int]float64{12: 0.1, 30: 0.05, 120: 0, 1200: 0} {
		s := built(t, draft, nodes)
		inFirst := len(slices.DeleteFunc(slices.Clone(s.Nodes), func(n *corev1.Node) bool { return n.Labels[corev1.LabelTopologyZone] != "x" }))
		if each := float64(len(s.Placed)) / float64(nodes); inFirst != nodes/3 || math.Abs(each/5.5-1) > tolerance {
			t.Errorf("at %d nodes, %d are in the first zone, and each has %.2f pods and not 5.5", nodes, inFirst, each)
		}
	}
}

func TestTheStormTakesHalfTheRoom(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: lone}}}]}}"
	nodes := nodeText("a", "x", 10) + nodeText("b", "x", 10) + nodeText("c", "x", 10)
	mixed := podText("big", "a", "3", "", "") + podText("small-1", "a", "1", "", "") + podText("small-2", "b", "1", "", "") + podText("small-3", "c", "1", "", "")
	for name, c := range map[string]struct {
		text string
		want map[string]int
		note string
	}{
		"by frequency":  {nodeText("a", "x", 30) + nodeText("b", "x", 1) + nodeText("c", "x", 1) + mixed, map[string]int{"big": 2, "small": 6}, "The storm is 8 pods"},
		"anti-affinity": {nodes + podText("web-1", "a", "1", "", "") + podText("web-2", "b", "1", "", "") + podText("lone", "c", "0", "labels: {app: lone}", apart), map[string]int{"web": 12, "lone": 1}, "want of room: lone"},
		"only nodes":    {nodes, map[string]int{fallbackName: 150}, "every node is empty"},
		"only tied":     {nodes + podText("p", "a", "10", "", "nodeSelector: {kubernetes.io/hostname: a}"), map[string]int{fallbackName: 100}, "1 pod that must be on named nodes"},
		"full":          {nodeText("a", "x", 1) + podText("p", "a", "2", "", ""), map[string]int{"p": 1}, "expected to wait"},
	} {
		t.Run(name, func(t *testing.T) {
			draft := imported(t, c.text)
			if got := stormOf(draft); !maps.Equal(got, c.want) || (draft.Profile.Workloads[0].Expect == profile.Wait) != (name == "full") {
				t.Errorf("got %v in %+v, want %v", got, draft.Profile.Workloads, c.want)
			}
			wantNotes(t, draft, c.note)
		})
	}
}

func TestALargePodMustFitAtTheEndOfTheStorm(t *testing.T) {
	// It fits early on, but not once the small pods have taken half of every node.
	text := podText("big", "n0", "7", "", "")
	for i := range 60 {
		text += nodeText(fmt.Sprint("n", i), "x", 10) + podText(fmt.Sprint("small-", i), fmt.Sprint("n", i), "500m", "", "")
	}
	draft := imported(t, text)
	if got := stormOf(draft); got["small"] < 7*60 || got["big"] > 0 {
		t.Errorf("the storm is %v", got)
	}
	wantNotes(t, draft, "want of room: big", "No node lists its images")
}

func TestAFullishClusterOfUnlikePodsStillHasAStorm(t *testing.T) {
	// There is room for 60 more of these 140, of which 40 are alike.
	text := ""
	for i := range 20 {
		node := fmt.Sprint("n", i)
		text += nodeText(node, "x", 10) + podText("alike-"+node, node, "1", "generateName: alike", "") + podText("alike2-"+node, node, "1", "generateName: alike", "")
		for j := range 5 {
			text += podText(fmt.Sprint("own-", i, "-", j), node, "1", fmt.Sprintf("namespace: ns%d-%d", i, j), "")
		}
	}
	draft := imported(t, text)
	if pods, alike := draft.Profile.Load.Pods, stormOf(draft)["alike"]; pods < 27 || pods > 30 || alike < 7 || alike > 10 {
		t.Errorf("the storm has %d pods, and %d are of the common shape", pods, alike)
	}
}

func TestATerminatingPodCountsForAffinityButNotForSpread(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {noise: loud}}}]}}"
	text := nodeText("a", "x", 8) + nodeText("b", "x", 8) + podText("shy", "b", "1", "", apart) +
		podText("leaving", "a", "2", "labels: {app: web, noise: loud}, deletionTimestamp: '2025-01-01T00:00:00Z'", "")
	if got := built(t, imported(t, text), 0).Placed[0]; got.Spec.NodeName != "a" || !maps.Equal(got.Labels, map[string]string{"noise": "loud"}) {
		t.Errorf("the pod on %s has the labels %v", got.Spec.NodeName, got.Labels)
	}
}

func TestOnlyUnreadLabelsThatNumberPodsCollapse(t *testing.T) {
	const owner = "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u, controller: true}]"
	text := nodeText("a", "x", 64) + "---\n{kind: Service, metadata: {name: first}, spec: {selector: {member: m0}}}\n"
	for i := range 10 {
		text += podText(fmt.Sprint("db-", i), "a", "1", fmt.Sprintf("labels: {member: m%d, role: r%d}, %s", i, i%2, owner), "")
		text += podText(fmt.Sprint("bare-", i), "a", "1", fmt.Sprintf("labels: {app: a%d}", i), "")
	}
	got := map[string]int{}
	for _, pod := range built(t, imported(t, text), 0).Placed {
		got[pod.Labels["member"]+pod.Labels["role"]+pod.Labels["app"]]++
	}
	want := map[string]int{"m0r0": 1, "r0": 4, "r1": 5}
	for i := range 10 {
		want[fmt.Sprint("a", i)] = 1
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPodsKeepTheirPriorityWhateverBecameOfTheirClass(t *testing.T) {
	text := nodeText("a", "x", 64) + "---\n{kind: PriorityClass, metadata: {name: usual}, value: 7, globalDefault: true}\n"
	want := map[string]int32{"1": 0, "2": 7, "3": 8, "4": -9, "5": 2_000_001_000}
	for cpu, class := range map[string]string{"1": `""`, "2": "usual", "3": "usual", "4": "gone", "5": `""`} {
		text += podText("p"+cpu, "a", cpu, "", fmt.Sprintf("priority: %d, priorityClassName: %s", want[cpu], class))
	}
	s, got := built(t, imported(t, text), 0), map[string]int32{}
	for _, pod := range s.Placed {
		must(t, apidefaults.Priority(pod, slices.Values(only[*schedulingv1.PriorityClass](s.Objects))))
		got[pod.Spec.Containers[0].Resources.Requests.Cpu().String()] = *pod.Spec.Priority
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOddStatesAreImportedAsTheSchedulerSeesThem(t *testing.T) {
	draft := imported(t, nodeText("a", "x", 8)+`---
{kind: Node, metadata: {name: starting}}
---
{kind: Pod, metadata: {name: done}, spec: {nodeName: a}, status: {phase: Succeeded}}
---
kind: Pod
metadata: {name: shrinking, deletionTimestamp: "2025-01-01T00:00:00Z"}
spec: {nodeName: a, containers: [{name: c, resources: {requests: {cpu: 1, memory: 512m}}}]}
status: {containerStatuses: [{name: c, allocatedResources: {cpu: 3}, resources: {requests: {cpu: 3}}}]}
`)
	wantNotes(t, draft, "1 terminating pod", "Rounded up to 1Mi", "status.allocatable: 1 node")
	s := built(t, draft, 0)
	if requests := s.Placed[0].Spec.Containers[0].Resources.Requests; len(s.Placed) != 1 || requests.Cpu().Value() != 3 {
		t.Errorf("%d pods, and the first requests %v", len(s.Placed), requests)
	}
	if room := s.Nodes[1].Status.Allocatable; !room.Cpu().IsZero() || !room.Pods().IsZero() {
		t.Errorf("a node without room came back with %v", room)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		podText("p", "a", "1", "", ""):                                         "no nodes: add the output of kubectl get nodes",
		nodeText("a", "x", 1) + podText("p", "a", "-1", "", ""):                `stdin: Pod "default/p" would be refused by Kubernetes 1.34 (spec.containers[0].resources.requests[cpu]`,
		nodeText("a", "not a zone", 1):                                         `stdin: Node "a" would be refused`,
		"NAME STATUS\na Ready\n":                                               "-o json",
		nodeText("a", "x", 1) + "---\n{kind: ReplicaSet, metadata: {name: r}}": "spec.selector",
	} {
		if _, err := FromFiles(t.Context(), []string{"-"}, strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzImport asks that whatever is read makes a profile, or an error, and that anonymizing spoils no valid profile.
func FuzzImport(f *testing.F) {
	varied, err := os.ReadFile(variedCluster)
	must(f, err)
	f.Add(string(varied))
	f.Add(nodeText("a", "x", 2) + podText("p", "a", "1", "labels: {a: b}", "priority: 3"))
	f.Fuzz(func(t *testing.T, text string) {
		plain, err := FromFiles(t.Context(), []string{"-"}, strings.NewReader(text), Options{})
		if err != nil || plain.Check() != nil {
			return
		}
		anonymous, err := FromFiles(t.Context(), []string{"-"}, strings.NewReader(text), Options{Anonymize: true})
		must(t, err)
		must(t, anonymous.Check())
	})
}
