package snapshot

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/internal/profile"
)

// shape is a template, and the pods that it stands for.
type shape struct {
	name     string
	template *corev1.Pod
	pods     []*pod
}

func (c *cluster) shapes() (shapes []*shape) {
	names := namer{fallbackName: 1}
	for _, pods := range groupBy(c.pods, func(p *pod) string { return identityOf(p.Pod) }) {
		if len(pods[0].Spec.Volumes) == 0 {
			pods[0].Spec.Volumes = nil
		}
		shapes = append(shapes, &shape{names.next(pods[0].family, "pod"), pods[0].Pod, pods})
	}
	return shapes
}

// placements puts each pod on its own node.
func placements(pools []*pool, shapes []*shape) (placed []profile.Placement) {
	type seat struct{ pool, number int }
	seats := map[string]seat{}
	for i, p := range pools {
		for number, name := range p.Names {
			seats[name] = seat{i, number}
		}
	}
	for _, s := range shapes {
		on := map[int][]int{}
		for _, p := range s.pods {
			at := seats[p.node]
			on[at.pool] = append(on[at.pool], at.number)
		}
		everywhere := profile.Placement{Template: s.name, PerNode: 1}
		for _, i := range slices.Sorted(maps.Keys(on)) {
			slices.Sort(on[i])
			if s.pods[0].tie == daemon && pools[i].hasOneOnEach(on[i], s.template) {
				everywhere.Pools = append(everywhere.Pools, pools[i].Name)
			} else {
				placed = append(placed, profile.Placement{Template: s.name, Pools: []string{pools[i].Name}, On: on[i]})
			}
		}
		if everywhere.Pools != nil {
			placed = append(placed, everywhere)
		}
	}
	return placed
}

// hasOneOnEach says whether perNode, which also serves the nodes that join, would place just these pods. Unlike on, it checks that they fit.
func (p *pool) hasOneOnEach(numbers []int, template *corev1.Pod) bool {
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if _, untolerated := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, p.Taints, template.Spec.Tolerations, repels, false); untolerated || len(numbers) != len(p.nodes) {
		return false
	}
	required := nodeaffinity.GetRequiredNodeAffinity(template)
	for i, n := range p.nodes {
		if admitted, _ := required.Match(n.Node); !admitted || numbers[i] != i || n.isOvercommitted() {
			return false
		}
	}
	return true
}
