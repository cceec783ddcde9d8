package scenario

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// appendAdmitting appends the nodes of pool whose labels and taints admit pod.
func appendAdmitting(nodes []int, pool scaledPool, pod *corev1.Pod) []int {
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if _, untolerated := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, pool.Taints, pod.Spec.Tolerations, repels, false); untolerated {
		return nodes
	}
	// Names aside, a pool's nodes repeat with its zones.
	distinct := min(len(pool.Zones), pool.size)
	if looksAtNodeNames(pod) {
		distinct = pool.size
	}
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	admits := make([]bool, distinct)
	for i := range admits {
		admits[i], _ = required.Match(pool.Node(i)) // A term that does not parse matches nothing, as in the scheduler.
	}
	for i := range pool.size {
		if admits[i%distinct] {
			nodes = append(nodes, pool.first+i)
		}
	}
	return nodes
}

func looksAtNodeNames(pod *corev1.Pod) bool {
	if _, selected := pod.Spec.NodeSelector[corev1.LabelHostname]; selected {
		return true
	}
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return false
	}
	onHostname := func(r corev1.NodeSelectorRequirement) bool { return r.Key == corev1.LabelHostname }
	return slices.ContainsFunc(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, onHostname)
	})
}

// room is what each node has left, of the resources that pods have asked for so far.
type room struct {
	cluster *cluster
	free    map[corev1.ResourceName][]int64
}

func newRoom(c *cluster) *room { return &room{cluster: c, free: map[corev1.ResourceName][]int64{}} }

func (r *room) freeOf(name corev1.ResourceName) []int64 {
	if r.free[name] == nil {
		for _, pool := range r.cluster.pools {
			r.free[name] = append(r.free[name], slices.Repeat([]int64{units(name, pool.Allocatable()[name])}, pool.size)...)
		}
	}
	return r.free[name]
}

// demand is what one pod takes from a node.
type demand []request

type request struct {
	name   corev1.ResourceName
	amount int64
	free   []int64
}

func (r *room) demandOf(pod *corev1.Pod) demand {
	d := demand{{"pod slots (maxPods)", 1, r.freeOf(corev1.ResourcePods)}}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		d = append(d, request{name, units(name, requests[name]), r.freeOf(name)})
	}
	return d
}

// take reserves the demand on node, or names a resource that it lacks.
func (d demand) take(node int) (lacking corev1.ResourceName) {
	for _, r := range d {
		if r.free[node] < r.amount {
			return r.name
		}
	}
	for _, r := range d {
		r.free[node] -= r.amount
	}
	return ""
}

// copies counts how often the demand fits on node, and names the resource that stops the next.
func (d demand) copies(node int) (n int64, lacking corev1.ResourceName) {
	n = math.MaxInt64
	for _, r := range d {
		if r.amount > 0 && r.free[node]/r.amount < n {
			n, lacking = r.free[node]/r.amount, r.name
		}
	}
	return n, lacking
}

// units rounds as the scheduler does.
func units(name corev1.ResourceName, amount resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return amount.MilliValue()
	}
	return amount.Value()
}
