package snapshot

import (
	"cmp"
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
	seats, starts := map[string]seat{}, startTimes(shapes)
	for i, p := range pools {
		for number, name := range p.Names {
			seats[name] = seat{i, number}
		}
	}
	for _, s := range shapes {
		byPool := map[int][]*pod{}
		for _, p := range s.pods {
			byPool[seats[p.node].pool] = append(byPool[seats[p.node].pool], p)
		}
		everywhere := profile.Placement{Template: s.name, PerNode: 1}
		for _, i := range slices.Sorted(maps.Keys(byPool)) {
			slices.SortStableFunc(byPool[i], func(a, b *pod) int { return cmp.Compare(seats[a.node].number, seats[b.node].number) })
			one := profile.Placement{Template: s.name, Pools: []string{pools[i].Name}}
			for _, p := range byPool[i] {
				rank, _ := slices.BinarySearch(starts, p.started)
				one.On, one.Started = append(one.On, seats[p.node].number), append(one.Started, rank)
			}
			if slices.Max(one.Started) == 0 || !s.isPreemptible() {
				one.Started = nil
			}
			if s.pods[0].tie == daemon && pools[i].hasOneOnEach(one.On, s.template) {
				one.On, one.PerNode = nil, 1
			}
			if one.PerNode == 1 && one.Started == nil {
				everywhere.Pools = append(everywhere.Pools, pools[i].Name)
			} else {
				placed = append(placed, one)
			}
		}
		if everywhere.Pools != nil {
			placed = append(placed, everywhere)
		}
	}
	return placed
}

// startTimes lists once and in order those that preemption can read, after a 0 for pods that have none.
func startTimes(shapes []*shape) []int64 {
	times := []int64{0}
	for _, s := range shapes {
		for _, p := range s.pods {
			if s.isPreemptible() && p.started > 0 {
				times = append(times, p.started)
			}
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// isPreemptible is false at the highest priority that there is.
func (s *shape) isPreemptible() bool {
	return s.template.Spec.PriorityClassName != "system-node-critical"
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
