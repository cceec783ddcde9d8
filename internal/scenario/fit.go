package scenario

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/internal/profile"
)

var cordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// appendAdmitting appends the nodes of pool whose labels, taints and cordon admit pod.
func appendAdmitting(nodes []int, pool scaledPool, pod *corev1.Pod) []int {
	if pool.Cordoned && !tolerates(pod, []corev1.Taint{cordonTaint}) {
		return nodes
	}
	return appendHosting(nodes, pool, pod)
}

// appendHosting is appendAdmitting for the pod of a DaemonSet, which no cordon keeps off.
func appendHosting(nodes []int, pool scaledPool, pod *corev1.Pod) []int {
	if pool.size == 0 || !tolerates(pod, pool.Taints) {
		return nodes
	}
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	alike := !tellsApart(pod, pool.Pool)
	if alike && !matches(required, pool.sample()) {
		return nodes
	}
	for i := range pool.size {
		if alike || matches(required, pool.nodes()[i]) {
			nodes = append(nodes, pool.first+i)
		}
	}
	return nodes
}

// isHost is appendHosting's test for one node.
func isHost(node *corev1.Node, pod *corev1.Pod) bool {
	return tolerates(pod, node.Spec.Taints) && matches(nodeaffinity.GetRequiredNodeAffinity(pod), node)
}

func tolerates(pod *corev1.Pod, taints []corev1.Taint) bool {
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, untolerated := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, taints, pod.Spec.Tolerations, repels, false)
	return !untolerated
}

func matches(required nodeaffinity.RequiredNodeAffinity, node *corev1.Node) bool {
	match, _ := required.Match(node) // A term that does not parse matches nothing, as in the scheduler.
	return match
}

// tellsApart says whether the pod looks at anything in which the pool's nodes may differ.
func tellsApart(pod *corev1.Pod, pool *profile.Pool) bool {
	for key := range pod.Spec.NodeSelector {
		if pool.Varies(key) {
			return true
		}
	}
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return false
	}
	varies := func(r corev1.NodeSelectorRequirement) bool { return pool.Varies(r.Key) }
	return slices.ContainsFunc(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, varies)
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
			r.free[name] = pool.appendOffers(r.free[name], name)
		}
	}
	return r.free[name]
}

// appendOffers appends what each node has of a resource. A name with {index} stands for the node's own.
func (pool scaledPool) appendOffers(amounts []int64, name corev1.ResourceName) []int64 {
	written := pool.Allocatable()
	amount, onAll := written[name]
	if onAll || !slices.ContainsFunc(slices.Collect(maps.Keys(written)), isNumbered) {
		return append(amounts, slices.Repeat([]int64{units(name, amount)}, pool.size)...)
	}
	for _, node := range pool.nodes() {
		amounts = append(amounts, units(name, node.Status.Allocatable[name]))
	}
	return amounts
}

func isNumbered(name corev1.ResourceName) bool {
	return strings.Contains(string(name), profile.IndexPlaceholder)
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

// force takes the demand whether or not it fits. To the next pod, an overcommitted node is the same as a full one.
func (d demand) force(node int) {
	for _, r := range d {
		r.free[node] = max(0, r.free[node]-r.amount)
	}
}

// numbered says that each pod asks for a resource of its own, so that no one demand stands for them all.
func (d demand) numbered() bool {
	return slices.ContainsFunc(d, func(r request) bool { return isNumbered(r.name) })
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
