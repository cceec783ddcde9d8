package plugins

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// fit rejects nodes without room for the pod, and prefers the least allocated.
type fit struct {
	cluster *cluster.Cluster
	// none is the root of the shortages met so far.
	none  shortage
	found []*shortage // parallel to the batch; all nil between calls
}

// shortage is a list of resources that a node lacks. The lists form a tree,
// so that the status for each combination is built once and not once a node.
type shortage struct {
	last    *cluster.Resource
	beyond  bool // the request for last exceeds the node's whole allocatable
	forGood bool // as beyond, for any resource of the list
	reasons []string
	status  *engine.Status
	longer  []*shortage
}

func newFit(c *cluster.Cluster) engine.Plugin { return &fit{cluster: c} }

func (*fit) Name() string { return "NodeResourcesFit" }

func (p *fit) Filter(pod *cluster.Pod, batch *engine.Batch) {
	nodes := batch.Nodes
	p.found = slices.Grow(p.found[:0], len(nodes))[:len(nodes)]
	anyShort := false
	for _, request := range pod.Requests {
		if request.Amount > 0 && p.noteShortages(request, nodes) {
			anyShort = true
		}
	}
	if !anyShort {
		return
	}
	for i, s := range p.found {
		if s != nil {
			batch.Reject(i, s.status)
		}
	}
	clear(p.found)
}

// noteShortages reports whether any of the nodes lacks room for the request.
func (p *fit) noteShortages(request cluster.Request, nodes []cluster.NodeID) bool {
	first := firstShort(request, nodes)
	if first < 0 {
		return false
	}
	r := request.Resource
	isPodSlot := r.Name == corev1.ResourcePods
	for i := first; i < len(nodes); i++ {
		allocatable := r.Allocatable[nodes[i]]
		if request.Amount <= allocatable-r.Requested[nodes[i]] {
			continue
		}
		sofar := p.found[i]
		if sofar == nil {
			sofar = &p.none
		}
		p.found[i] = sofar.with(r, !isPodSlot && request.Amount > allocatable)
	}
	return true
}

// firstShort is the whole filter on a cluster with room, so it is kept free of calls.
func firstShort(request cluster.Request, nodes []cluster.NodeID) int {
	allocatable := request.Resource.Allocatable
	requested := request.Resource.Requested[:len(allocatable)]
	for i, node := range nodes {
		if request.Amount > allocatable[node]-requested[node] {
			return i
		}
	}
	return -1
}

func (s *shortage) with(r *cluster.Resource, beyond bool) *shortage {
	for _, next := range s.longer {
		if next.last == r && next.beyond == beyond {
			return next
		}
	}
	reason := "Insufficient " + string(r.Name)
	if r.Name == corev1.ResourcePods {
		reason = "Too many pods"
	}
	next := &shortage{last: r, beyond: beyond, forGood: s.forGood || beyond, reasons: append(slices.Clip(s.reasons), reason)}
	next.status = engine.Unschedulable(next.reasons...)
	if next.forGood {
		next.status = engine.Unresolvable(next.reasons...)
	}
	s.longer = append(s.longer, next)
	return next
}

// Score is LeastAllocated: the mean free share of CPU and memory, leaving out one that the node lacks.
func (*fit) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	cpu, memory := pod.Requests[cluster.CPU], pod.Requests[cluster.Memory]
	cpuTotal, memoryTotal := cpu.Resource.Allocatable, memory.Resource.Allocatable
	cpuUsed, memoryUsed := cpu.Resource.NonZero[:len(cpuTotal)], memory.Resource.NonZero[:len(cpuTotal)]
	memoryTotal, scores = memoryTotal[:len(cpuTotal)], scores[:len(nodes)]
	for i, node := range nodes {
		cpus, bytes := cpuTotal[node], memoryTotal[node]
		score := percent(cpus-cpuUsed[node]-cpu.Incoming, cpus) + percent(bytes-memoryUsed[node]-memory.Incoming, bytes)
		if cpus != 0 && bytes != 0 {
			score >>= 1
		}
		scores[i] = score
	}
}

// exactFloat bounds the wholes for which a float64 division, much faster than
// an integer one, truncates to the same percentage: a quotient below 128 is
// rounded by at most 2⁻⁴⁷, and lies at least 1/whole below the next integer.
const exactFloat = 1 << 46

// percent returns 100×part÷whole for part ≤ whole, and 0 unless part is positive.
func percent(part, whole int64) int64 {
	switch {
	case part <= 0:
		return 0
	case whole < exactFloat:
		return int64(float64(part*engine.MaxScore) / float64(whole))
	}
	return part * engine.MaxScore / whole
}

func (*fit) WakesOn() engine.EventKind {
	return engine.NodeAdded | engine.NodeUpdated | engine.PodUpdated | engine.PodRemoved
}

func (p *fit) Helps(pod *cluster.Pod, event engine.Event) bool {
	switch event.Kind {
	case engine.PodRemoved:
		return true
	case engine.PodUpdated:
		return shrank(event.OldPod, event.Pod)
	}
	node, _ := p.cluster.Lookup(event.Node.Name)
	grew := event.OldNode == nil
	for _, request := range pod.Requests {
		if request.Amount > request.Resource.Allocatable[node] {
			return false
		}
		if name := request.Resource.Name; !grew && request.Amount > 0 {
			now := event.Node.Status.Allocatable[name]
			grew = now.Cmp(event.OldNode.Status.Allocatable[name]) > 0
		}
	}
	return grew
}

func shrank(old, pod *cluster.Pod) bool {
	return slices.ContainsFunc(old.Requests, func(before cluster.Request) bool {
		return !slices.ContainsFunc(pod.Requests, func(after cluster.Request) bool {
			return after.Resource == before.Resource && after.Amount >= before.Amount
		})
	})
}
