package plugins_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestWeightedScores(t *testing.T) {
	const fit, balanced = "NodeResourcesFit", "NodeResourcesBalancedAllocation"
	nodes := []*corev1.Node{
		fixture.Node("empty", "cpu=4 memory=4000Mi", "disk=ssd tier=1"),
		fixture.Node("busy", "cpu=4 memory=4000Mi", "disk=ssd"),
		fixture.Node("vast", "cpu=4 memory=50Pi", ""),
	}
	nodes[1].Spec.Taints = fixture.Taints("a=1:PreferNoSchedule")
	nodes[2].Spec.Taints = fixture.Taints("a=1:PreferNoSchedule b=1:PreferNoSchedule c=1:PreferNoSchedule")
	placed := []*corev1.Pod{fixture.On("busy", fixture.Pod("old", "cpu=2"))}
	preferences := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
		{Weight: 10, Preference: fixture.Term("disk In ssd")}, {Weight: 20, Preference: fixture.Term("tier Exists")},
	}}}
	for _, c := range []struct {
		name, plugin, requests string
		affinity               *corev1.Affinity
		tolerations            []corev1.Toleration
		want                   []int64
	}{
		{name: "least allocated", plugin: fit, requests: "cpu=1 memory=1000Mi", want: []int64{75, 47, 87}},
		{name: "absent requests count as 100m and 200Mi", plugin: fit, want: []int64{96, 68, 98}},
		{name: "assumed requests can exceed the node", plugin: fit, requests: "cpu=2 memory=4000Mi", want: []int64{25, 0, 74}},
		{name: "balance uses real requests", plugin: balanced, requests: "cpu=1 memory=1000Mi", want: []int64{100, 75, 87}},
		{name: "balance without requests", plugin: balanced, want: []int64{skipped, skipped, skipped}},
		{name: "soft taints", plugin: "TaintToleration", want: []int64{300, 201, 0}},
		{name: "soft taints tolerated", plugin: "TaintToleration", tolerations: []corev1.Toleration{{Operator: "Exists"}}, want: []int64{300, 300, 300}},
		{name: "preferences", plugin: "NodeAffinity", affinity: preferences, want: []int64{200, 66, 0}},
		{name: "no preferences", plugin: "NodeAffinity", want: []int64{skipped, skipped, skipped}},
	} {
		t.Run(c.name, func(t *testing.T) {
			pod := fixture.Pod("p", c.requests)
			pod.Spec.Affinity, pod.Spec.Tolerations = c.affinity, c.tolerations
			verdict := explain(t, nodes, placed, pod)
			var got []int64
			for _, node := range nodes {
				score, scored := verdict.Scores[node.Name][c.plugin]
				if !scored {
					score = skipped
				}
				got = append(got, score)
			}
			if len(verdict.Feasible) != len(nodes) || !slices.Equal(got, c.want) {
				t.Errorf("got %v on %v; want %v", got, verdict.Feasible, c.want)
			}
		})
	}
}

func TestMessageSortsCountsAsText(t *testing.T) {
	var nodes []*corev1.Node
	for i := range 12 {
		nodes = append(nodes, fixture.Node(fmt.Sprint("n", i), "cpu=1", ""))
		nodes[i].Spec.Unschedulable = i >= 2
	}
	const want = "0/12 nodes are available: 10 node(s) were unschedulable, 2 Insufficient cpu, 2 Insufficient memory. " +
		"no new claims to deallocate, preemption: 0/12 nodes are available: 12 Preemption is not helpful for scheduling."
	if got := explain(t, nodes, nil, fixture.Pod("p", "cpu=2 memory=1")).Message; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
