package scenario

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

// ingredient is a workload whose pods are expected to bind, and so to take room.
type ingredient struct {
	profile.Workload
	// index is its place among the workloads, and rank among the ingredients.
	index, rank int
	demand      demand
	// capacity is the whole cluster's, for each request of the demand.
	capacity []float64
	// nodes admit the pod, and may still have room for it.
	nodes        []int
	inStorm      int
	placedBefore []int
}

// turns is a heap with the ingredient on top that is furthest behind its share.
type turns []*ingredient

func (t turns) Len() int      { return len(t) }
func (t turns) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t *turns) Push(in any)  { *t = append(*t, in.(*ingredient)) }

func (t turns) Less(i, j int) bool {
	a, b := t[i], t[j]
	return cmp.Or(cmp.Compare(len(a.placedBefore)*b.Share(), len(b.placedBefore)*a.Share()), a.rank-b.rank) < 0
}

func (t *turns) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}

// gauge follows what is taken of each resource that the storm asks for.
type gauge map[corev1.ResourceName]float64

// with returns the share of the scarcest resource if count more such pods were placed.
func (g gauge) with(in *ingredient, count int) (share float64) {
	for i, r := range in.demand {
		if r.amount > 0 {
			share = max(share, (g[r.name]+float64(count)*float64(r.amount))/in.capacity[i])
		}
	}
	return share
}

func (g gauge) add(in *ingredient, count int) {
	for _, r := range in.demand {
		g[r.name] += float64(count) * float64(r.amount)
	}
}

// fill returns the workloads, each with the nodes of the pods to place beforehand, so that the storm ends
// with that percentage of its scarcest resource taken. It first sets aside room for the storm itself.
func fill(p *profile.Profile, percent int, storm *Storm, free *room) ([]*ingredient, error) {
	random, taken := newRandom(0, 0, fullnessStream), gauge{}
	mix, err := ingredients(p, storm, free, taken)
	if err != nil {
		return nil, err
	}
	fullness := func() (share float64) {
		for _, in := range mix {
			share = max(share, taken.with(in, 0))
		}
		return share
	}
	for _, in := range mix {
		if err := in.reserve(free.cluster, random); err != nil {
			return nil, err
		}
		taken.add(in, in.inStorm)
	}
	const roundingError, nearEnough = 1e-9, 0.005
	target := float64(percent)/100 + roundingError
	if share := fullness(); share > target {
		return nil, fmt.Errorf("the storm and cluster.placed already take %.0f%%: ask for at least that, offer fewer pods or add nodes", math.Ceil(100*share-roundingError))
	}
	open := turns(slices.Clone(mix))
	for rank, in := range open {
		in.rank = rank
	}
	for placed := 0; len(open) > 0; {
		in := open[0]
		if taken.with(in, 1) > target || !in.placeOne(random) {
			heap.Pop(&open)
			continue
		}
		taken.add(in, 1)
		heap.Fix(&open, 0)
		if placed++; placed > profile.MaxPlaced {
			return nil, fmt.Errorf("more than %d pods would be placed beforehand: use fewer nodes or larger pods", profile.MaxPlaced)
		}
	}
	if share := fullness(); share < target-nearEnough {
		return nil, fmt.Errorf("the storm's pods come no nearer than %.1f%%: ask for less, or choose requests that divide the nodes", 100*share)
	}
	return mix, nil
}

// ingredients lists the largest pods first, since they are the hardest to fit. It enters what is already placed in taken.
func ingredients(p *profile.Profile, storm *Storm, free *room, taken gauge) (mix []*ingredient, err error) {
	ends := func(placed profile.Placement) bool { return lifetimeOf(p.Templates[placed.Template]) != nil }
	if slices.ContainsFunc(p.Cluster.Placed, ends) || slices.ContainsFunc(p.Workloads, func(w profile.Workload) bool { return lifetimeOf(p.PodOf(w)) != nil }) {
		return nil, errors.New("pods with a lifetime give their room back: remove the lifetimes, or use cluster.placed")
	}
	counts, empty, stored := make([]int, len(p.Workloads)), newRoom(free.cluster), p.StoredPods()
	capacity := map[corev1.ResourceName]float64{}
	for _, workload := range storm.mix[:storm.lasting()] {
		counts[workload]++
	}
	for i, workload := range p.Workloads {
		if workload.Expect == profile.Wait {
			continue
		}
		pod := stored(workload.Template)
		in := &ingredient{Workload: workload, index: i, demand: free.demandOf(pod), inStorm: counts[i]}
		if in.demand.numbered() {
			return nil, fmt.Errorf("workload %s: %w", workload.Name, errNumbered)
		}
		for _, pool := range free.cluster.pools {
			in.nodes = appendAdmitting(in.nodes, pool, pod)
		}
		for j, r := range empty.demandOf(pod) {
			if _, known := capacity[r.name]; !known {
				capacity[r.name] = sum(r.free)
				taken[r.name] = capacity[r.name] - sum(in.demand[j].free)
			}
			in.capacity = append(in.capacity, capacity[r.name])
		}
		mix = append(mix, in)
	}
	if len(mix) == 0 {
		return nil, errors.New("every workload is expected to wait: add one that binds")
	}
	slices.SortStableFunc(mix, func(a, b *ingredient) int { return cmp.Compare(gauge{}.with(b, 1), gauge{}.with(a, 1)) })
	return mix, nil
}

// reserve takes room for the storm's pods evenly from zones and nodes, as spread and anti-affinity would want it.
func (in *ingredient) reserve(c *cluster, random *rand.Rand) error {
	var zones [][]int
	index := map[string]int{}
	for _, i := range random.Perm(len(in.nodes)) {
		zone := c.zoneOf(in.nodes[i])
		if _, known := index[zone]; !known {
			index[zone], zones = len(zones), append(zones, nil)
		}
		zones[index[zone]] = append(zones[index[zone]], in.nodes[i])
	}
	for reserved := 0; reserved < in.inStorm; {
		if len(zones) == 0 {
			return fmt.Errorf("there is room for only %d of the %d pods of workload %s: offer fewer pods or add nodes", reserved, in.inStorm, in.Name)
		}
		nodes := zones[0]
		for len(nodes) > 0 && in.demand.take(nodes[0]) != "" {
			nodes = nodes[1:]
		}
		if zones = zones[1:]; len(nodes) > 0 {
			zones = append(zones, append(nodes[1:], nodes[0]))
			reserved++
		}
	}
	return nil
}

func (in *ingredient) placeOne(random *rand.Rand) bool {
	node, lacking := in.demand.takeAnywhere(&in.nodes, random)
	if lacking == "" {
		in.placedBefore = append(in.placedBefore, node)
	}
	return lacking == ""
}

// ballast is the workload's pod without what would bind other pods: it takes room, and does nothing else.
func ballast(template *corev1.Pod) *corev1.Pod {
	pod := template.DeepCopy()
	spec := &pod.Spec
	pod.Labels, pod.OwnerReferences = nil, nil
	spec.TopologySpreadConstraints, spec.SchedulingGates, spec.Volumes, spec.HostNetwork = nil, nil, nil, false
	if spec.Affinity != nil {
		spec.Affinity.PodAffinity, spec.Affinity.PodAntiAffinity = nil, nil
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].Ports, containers[i].VolumeMounts, containers[i].VolumeDevices = nil, nil, nil
		}
	}
	return pod
}
