package runner

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// outcome is a cell, and its cluster as the API showed it at the end.
type outcome struct {
	result.Cell
	pods  []corev1.Pod
	nodes map[string]corev1.Node
}

// onBoth checks each cell of a built-in profile, on schedworker and on the real kube-scheduler.
func onBoth(t *testing.T, name string, nodes, pods int, check func(*testing.T, outcome)) {
	for _, scheduler := range []string{sweep.Schedworker, sweep.KubeScheduler} {
		t.Run(scheduler, func(t *testing.T) {
			if scheduler == sweep.KubeScheduler {
				testpeer.Find(t, scheduler)
			}
			for _, o := range runBuiltIn(t, scheduler, name, nodes, pods) {
				check(t, o)
			}
		})
	}
}

// runBuiltIn shrinks a profile unless nodes is 0, and wants each cell valid, which includes a clean audit.
func runBuiltIn(t *testing.T, scheduler, name string, nodes, pods int) (outcomes []outcome) {
	t.Helper()
	shrunk := profile.Overrides{Schedulers: []string{scheduler}}
	if nodes > 0 {
		shrunk.Nodes, shrunk.Pods = []int{nodes}, &pods
	}
	p, err := profile.Load(name, shrunk)
	must(t, err)
	look := func(top *topology) {
		core := top.client().CoreV1()
		pods, err := core.Pods("").List(t.Context(), metav1.ListOptions{})
		must(t, err)
		nodes, err := core.Nodes().List(t.Context(), metav1.ListOptions{})
		must(t, err)
		o := outcome{pods: pods.Items, nodes: map[string]corev1.Node{}}
		for _, node := range nodes.Items {
			o.nodes[node.Name] = node
		}
		outcomes = append(outcomes, o)
	}
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, afterStorm: look})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	for i, cell := range folder.Cells {
		if outcomes[i].Cell = cell; !cell.Valid {
			t.Fatalf("invalid because %q: %q", cell.InvalidBecause, cell.Findings)
		}
	}
	return outcomes
}

func (o outcome) want(t *testing.T, bound, unschedulable int) {
	t.Helper()
	if want := (result.Pods{Offered: bound + unschedulable, Bound: bound, Unschedulable: unschedulable}); o.Pods != want {
		t.Fatalf("pods %+v, want %+v; waiting %+v", o.Pods, want, o.Waiting)
	}
}

func (o outcome) wantReason(t *testing.T, workload, reason string) {
	t.Helper()
	if !slices.ContainsFunc(o.Waiting, func(w result.Waiting) bool { return w.Workload == workload && strings.Contains(w.Reason, reason) }) {
		t.Errorf("no pod of %s waits for %q: %+v", workload, reason, o.Waiting)
	}
}

// tally counts an app's bound pods for each value of a node label.
func (o outcome) tally(app, nodeLabel string) map[string]int {
	counts := map[string]int{}
	for _, node := range o.nodes {
		counts[node.Labels[nodeLabel]] = 0
	}
	for _, pod := range o.pods {
		if pod.Labels["app"] == app && pod.Spec.NodeName != "" {
			counts[o.nodes[pod.Spec.NodeName].Labels[nodeLabel]]++
		}
	}
	return counts
}

func (o outcome) skew(app, nodeLabel string) int {
	counts := slices.Collect(maps.Values(o.tally(app, nodeLabel)))
	return slices.Max(counts) - slices.Min(counts)
}

func TestSpreadKeepsZonesLevelThoughTheyDifferInSize(t *testing.T) {
	onBoth(t, "spread", 4, 100, func(t *testing.T, o outcome) {
		if o.want(t, 100, 0); o.skew("spread", corev1.LabelTopologyZone) > 5 {
			t.Errorf("zones hold %v", o.tally("spread", corev1.LabelTopologyZone))
		}
	})
}

func TestAntiAffinityGivesEachPodANode(t *testing.T) {
	onBoth(t, "anti-affinity", 500, 400, func(t *testing.T, o outcome) {
		if o.want(t, 400, 0); o.NodesUsed != 400 {
			t.Errorf("%d nodes used", o.NodesUsed)
		}
	})
}

func TestStrictSpreadFillsZonesAndNodesInStep(t *testing.T) {
	onBoth(t, "strict-spread", 300, 1000, func(t *testing.T, o outcome) {
		o.want(t, 1000, 0)
		if zones, nodes := o.skew("even", corev1.LabelTopologyZone), o.skew("even", corev1.LabelHostname); zones != 1 || nodes != 1 {
			t.Errorf("skew %d over zones and %d over nodes", zones, nodes)
		}
	})
}

func TestOnePerNodeLeavesThirtyWaiting(t *testing.T) {
	onBoth(t, "one-per-node", 0, 0, func(t *testing.T, o outcome) {
		o.want(t, 20, 30)
		o.wantReason(t, "web", "0/20 nodes are available: 20 node(s) didn't match pod anti-affinity rules.")
	})
}

func TestPreemptionEvictsThreeForEachAndSparesTheBudget(t *testing.T) {
	// By default kube-scheduler sometimes forgets the last preemptor, as docs/schedulers.md tells.
	if binary, err := exec.LookPath(sweep.KubeScheduler); err == nil {
		dir := t.TempDir()
		wrapper := "#!/bin/sh\nexec \"$REAL_SCHEDULER\" --feature-gates=SchedulerAsyncPreemption=false \"$@\"\n"
		must(t, os.WriteFile(filepath.Join(dir, sweep.KubeScheduler), []byte(wrapper), 0o700))
		t.Setenv("REAL_SCHEDULER", binary)
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	}
	onBoth(t, "preemption", 150, 120, func(t *testing.T, o outcome) {
		o.want(t, 120, 0)
		if guarded := o.tally("guarded", corev1.LabelOSStable)["linux"]; o.Preempted != 360 || o.Scheduler == sweep.Schedworker && o.Retries < 120 || guarded != 150 {
			t.Errorf("%d pods preempted, %d retries and %d guarded pods left", o.Preempted, o.Retries, guarded)
		}
	})
}

func TestBinPackingUsesFewNodes(t *testing.T) {
	// The pods ask for 425 CPUs, which is 27 nodes.
	onBoth(t, "bin-packing", 100, 1000, func(t *testing.T, o outcome) {
		o.want(t, 1000, 0)
		if packed := o.NodesUsed <= 29; packed != (o.Config == "packing") || !packed && o.NodesUsed != 100 {
			t.Errorf("%s uses %d nodes", o.Config, o.NodesUsed)
		}
	})
}

func TestAKSPoolsRunOutOfPodSlots(t *testing.T) {
	onBoth(t, "aks-pools", 0, 0, func(t *testing.T, o outcome) {
		o.want(t, 30+2600, 340+30)
		o.wantReason(t, "web", "100 Too many pods, 3 node(s) had untolerated taint(s).")
		o.wantReason(t, "oversized", "100 Insufficient cpu")
		if addons, web := o.tally("addon", "podstorm.io/pool"), o.tally("web", "podstorm.io/pool"); addons["system"] != 30 || web["system"] != 0 {
			t.Errorf("addons are on %v and web pods on %v", addons, web)
		}
	})
}

func TestMixedPlacesHundredsOfWorkloads(t *testing.T) {
	onBoth(t, "mixed", 500, 3000, func(t *testing.T, o outcome) {
		o.want(t, 3000, 0)
		variants := map[string]bool{}
		for _, pod := range o.pods {
			variants[pod.Labels["podstorm.io/variant"]] = true
		}
		if static, train := o.tally("static", corev1.LabelTopologyZone), o.tally("train", "podstorm.io/pool"); len(variants) < 498 || static["zone-a"] != 90 || train["gpu"] != 90 {
			t.Errorf("%d variants; static pods in %v and training ones on %v", len(variants), static, train)
		}
	})
}
