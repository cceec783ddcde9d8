package plugins

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/schedrules"
)

// fit rejects nodes without room for the pod, and scores the others by how full they would be.
type fit struct {
	cluster *cluster.Cluster
	allocationScorer
	ignoredResources, ignoredGroups []string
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

func newFit(args configv1.NodeResourcesFitArgs) constructor {
	return func(c *cluster.Cluster) engine.Plugin {
		return &fit{
			cluster:          c,
			allocationScorer: newAllocationScorer(c, args.ScoringStrategy),
			ignoredResources: args.IgnoredResources,
			ignoredGroups:    args.IgnoredResourceGroups,
		}
	}
}

func (*fit) Name() string { return NodeResourcesFit }

func (p *fit) Filter(pod *cluster.Pod, batch *engine.Batch) {
	nodes := batch.Nodes
	p.found = slices.Grow(p.found[:0], len(nodes))[:len(nodes)]
	anyShort := false
	for i, request := range pod.Requests {
		if i > cluster.Memory && p.ignores(request.Resource.Name) {
			continue
		}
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

func (p *fit) ignores(name corev1.ResourceName) bool {
	group, _, _ := strings.Cut(string(name), "/")
	return (slices.Contains(p.ignoredResources, string(name)) || slices.Contains(p.ignoredGroups, group)) && schedrules.Ignorable(name)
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

// nearFront is how many shortages are quicker to pass than to reorder.
const nearFront = 8

// with keeps what was met last in front: a cluster may have thousands of resources, but a pod asks for few.
func (s *shortage) with(r *cluster.Resource, beyond bool) *shortage {
	for i, next := range s.longer {
		if next.last == r && next.beyond == beyond {
			if i >= nearFront {
				copy(s.longer[1:], s.longer[:i])
				s.longer[0] = next
			}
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
	s.longer = slices.Insert(s.longer, 0, next)
	return next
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
		if p.ignores(request.Resource.Name) {
			continue
		}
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
