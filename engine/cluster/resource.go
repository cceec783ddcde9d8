package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// maxAllocatable (64 PiB) keeps a percentage of any amount within an int64.
// A larger request counts as one more than this, so it fits nowhere.
const maxAllocatable = 1 << 56

// Resource is one resource on every node, indexed by NodeID. CPU is in millicores.
type Resource struct {
	Name        corev1.ResourceName
	Allocatable []int64
	Requested   []int64 // the sum of the placed pods' Request.Amount
	NonZero     []int64 // the sum of their Request.NonZero
}

// Resource returns the column for a resource, all zeros if no node has it.
func (c *Cluster) Resource(name corev1.ResourceName) *Resource {
	r, ok := c.resources[name]
	if !ok {
		r = &Resource{Name: name}
		r.grow(len(c.slots))
		c.resources[name] = r
	}
	return r
}

func (r *Resource) grow(nodes int) {
	r.Allocatable = append(r.Allocatable, make([]int64, nodes)...)
	r.Requested = append(r.Requested, make([]int64, nodes)...)
	r.NonZero = append(r.NonZero, make([]int64, nodes)...)
}

// Request is a pod's need for one resource.
type Request struct {
	Resource *Resource
	// Amount is what must be free on the node.
	Amount int64
	// NonZero assumes 100m and 200Mi for containers that request no CPU or
	// memory, so that scoring spreads them too.
	NonZero int64
	// Incoming is NonZero without pod-level requests, which is how
	// NodeResourcesFit scores the pod being scheduled.
	Incoming int64
}

// Where the requests that every pod has stand in Shape.Requests.
const (
	PodSlot = iota
	CPU
	Memory
)

var assumedRequests = corev1.ResourceList{
	corev1.ResourceCPU:    resource.MustParse("100m"),
	corev1.ResourceMemory: resource.MustParse("200Mi"),
}

func (c *Cluster) requestsOf(pod *corev1.Pod) []Request {
	total := func(assumed corev1.ResourceList, skipPodLevel bool) corev1.ResourceList {
		return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{
			UseStatusResources:          true,
			NonMissingContainerRequests: assumed,
			SkipPodLevelResources:       skipPodLevel,
		})
	}
	actual, incoming := total(nil, false), total(assumedRequests, true)
	nonZero := incoming
	if resourcehelper.IsPodLevelRequestsSet(pod) {
		absent := maps.Clone(assumedRequests)
		for name := range actual {
			delete(absent, name)
		}
		nonZero = total(absent, false)
	}

	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
	for _, name := range slices.Sorted(maps.Keys(actual)) {
		if name != corev1.ResourcePods && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	requests := append(make([]Request, 0, 1+len(names)), Request{c.Resource(corev1.ResourcePods), 1, 1, 1})
	for _, name := range names {
		requests = append(requests, Request{
			c.Resource(name), amount(name, actual[name]), amount(name, nonZero[name]), amount(name, incoming[name]),
		})
	}
	return requests
}

func amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	scale, limit := resource.Scale(0), int64(maxAllocatable)
	if name == corev1.ResourceCPU {
		scale, limit = resource.Milli, limit/1000
	}
	if quantity.CmpInt64(limit) > 0 {
		return maxAllocatable + 1
	}
	return max(0, quantity.ScaledValue(scale))
}
