package scenario

import (
	"fmt"
	"math"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// twoPools has six plain nodes and two tainted ones, of 4 CPU each.
func twoPools(t *testing.T, placed, workloads string, pods int) *profile.Profile {
	return load(t,
		"cluster: {pools: [{name: a, nodes: 6, maxPods: 50}, {name: b, nodes: 2, labels: {gpu: yes}, taints: [{key: gpu, effect: NoSchedule}]}], placed: ["+placed+"]}",
		"workloads: ["+workloads+"]", fmt.Sprintf("load: {pods: %d}", pods))
}

func TestApportion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(rapid.IntRange(1, 100_000), 1, 8).Draw(t, "weights")
		total, written := rapid.IntRange(len(weights), 100_000).Draw(t, "total"), 0
		for _, weight := range weights {
			written += weight
		}
		shares, sum, furthest, smallest := apportion(total, weights), 0, 0.0, math.Inf(1)
		for i, share := range shares {
			exact := float64(total) * float64(weights[i]) / float64(written)
			sum, furthest, smallest = sum+share, max(furthest, math.Abs(float64(share)-exact)), min(smallest, exact)
			if share < 1 {
				t.Fatalf("shares are %v", shares)
			}
		}
		if sum != total || smallest >= 1 && furthest >= 1 {
			t.Fatalf("shares are %v", shares)
		}
	})
}

func TestPoolsAndPlacedPodsScale(t *testing.T) {
	s := build(t, twoPools(t, "{template: small, pods: 30, pools: [a]}, {template: agent, perNode: 1}", "{template: small}", 1), sweep.Point{Nodes: 16})
	nodes := countBy(s.Nodes, func(n *corev1.Node) string {
		return fmt.Sprintf("%s/%s/%s/%d", n.Labels["podstorm.io/pool"], n.Status.Allocatable.Pods(), n.Labels["gpu"], len(n.Spec.Taints))
	})
	if want := "a/50//0=12 b/110/yes/1=4"; nodes != want {
		t.Errorf("nodes are %s, want %s", nodes, want)
	}
	pods := countBy(s.Placed, func(pod *corev1.Pod) string { return pod.Name[:5] + "@" + pod.Spec.NodeName[:1] })
	if want := "agent@a=12 agent@b=4 small@a=60"; pods != want {
		t.Errorf("placed pods are %s, want %s", pods, want)
	}
}

func TestPlacedPodsKeepToTheRules(t *testing.T) {
	for _, c := range []struct{ placed, want string }{
		{"{template: large, pods: 24}", "a-00000=4 a-00001=4 a-00002=4 a-00003=4 a-00004=4 a-00005=4"},
		{"{template: large, pods: 18}, {template: agent, perNode: 1}", "a-00000=4 a-00001=4 a-00002=4 a-00003=4 a-00004=4 a-00005=4 b-00000=1 b-00001=1"},
		{"{template: zoned, pods: 100}", "a-00001=50 a-00004=50"},
		{"{template: pinned, perNode: 2}", "a-00004=2"},
		{"{template: large, pods: 25}", "p.yaml:1:146: cluster.placed[0]: at 8 nodes, only 24 of 25 pods fit before the nodes run out of cpu"},
		{"{template: zoned, perNode: 51}", "a node runs out of pod slots (maxPods) after 50 of its 51 pods"},
		{"{template: small, pods: 1, pools: [b]}", `no node admits template "small"`},
		{"{template: small, pods: 1}, {template: zoned, pods: 1000000}", "more than 1000000 pods"},
	} {
		p := twoPools(t, c.placed, "{template: small}", 1)
		if err := Check(p); err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s\ngot  %v\nwant %s", c.placed, err, c.want)
			}
		} else if got := countBy(build(t, p, p.Cells()[0]).Placed, func(pod *corev1.Pod) string { return pod.Spec.NodeName }); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.placed, got, c.want)
		}
	}
}

func TestShortfalls(t *testing.T) {
	for _, c := range []struct {
		placed, workloads string
		pods              int
		want              string
	}{
		{"", "{template: large}", 24, ""},
		{"", "{template: agent}", 32, ""},
		{"", "{template: large, expect: wait}", 25, ""},
		{"", "{template: large}", 25, "at 8 nodes, workload large has room for 24 of its 25 pods before the nodes run out of cpu"},
		{"{template: agent, perNode: 1}", "{template: large}", 24, "at 8 nodes, workload large has room for 18 of its 24 pods before the nodes run out of cpu"},
		{"", "{template: large}, {template: agent}", 40, "at 8 nodes, the workloads together ask for 125.0% of the free cpu"},
	} {
		if got := strings.Join(Shortfalls(twoPools(t, c.placed, c.workloads, c.pods)), "\n"); got != c.want {
			t.Errorf("%+v\ngot %s", c, got)
		}
	}
	p := twoPools(t, "", "{template: pinned}", 1)
	p.Sweep.Nodes = []int{4, 8}
	if got := Shortfalls(p); len(got) != 1 || !strings.HasPrefix(got[0], "at 4 nodes, workload pinned fits no node") {
		t.Errorf("got %q", got)
	}
}
