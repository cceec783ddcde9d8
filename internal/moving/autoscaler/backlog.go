package autoscaler

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
)

// backlog is a world's unschedulable pods, while places are found for them.
type backlog struct {
	world *whatif.World
	// queues are in the order of packing: by priority, and then the largest first.
	queues  []*queue
	waiters map[*cluster.Pod]*waiter
	turns   int
}

// queue has pods that no filter tells apart, so that one answers for all.
type queue struct {
	workload string
	// pods are those without a place.
	pods []*cluster.Pod
	// related says that its own rules are about other pods, whose placing may make room for it.
	related  bool
	priority int32
	size     float64
}

type waiter struct {
	queue *queue
	// turn orders the placings.
	turn int
}

// seat is where a round expected a pod to go.
type seat struct {
	pod  types.UID
	node string
}

func newBacklog(w *whatif.World, pools []*pool, workloadOf func(*corev1.Pod) string) *backlog {
	type likeness struct {
		workload, namespace, labels, spec string
		owner                             whatif.Owner
	}
	b := &backlog{world: w, waiters: map[*cluster.Pod]*waiter{}}
	alike, largest := map[likeness]*queue{}, largestNode(pools)
	for _, object := range w.Unschedulable {
		pod := w.NewPod(object)
		spec, _ := object.Spec.Marshal() // Generated marshalling is deterministic, and cannot fail for this type.
		key := likeness{workloadOf(object), object.Namespace, labels.Set(object.Labels).String(), string(spec), whatif.OwnerOf(object)}
		q := alike[key]
		if q == nil {
			related := len(object.Spec.TopologySpreadConstraints) > 0 || pod.PodAffinity != nil
			q = &queue{workload: key.workload, related: related, priority: pod.Priority, size: sizeOf(pod, largest)}
			alike[key], b.queues = q, append(b.queues, q)
		}
		q.pods, b.waiters[pod] = append(q.pods, pod), &waiter{queue: q}
	}
	slices.SortStableFunc(b.queues, func(x, y *queue) int {
		return cmp.Or(cmp.Compare(y.priority, x.priority), cmp.Compare(y.size, x.size))
	})
	return b
}

// largestNode has the most of each resource that a new node can bring, in the engine's units.
func largestNode(pools []*pool) map[corev1.ResourceName]int64 {
	largest := map[corev1.ResourceName]int64{}
	for _, pool := range pools {
		for name, quantity := range pool.Resources {
			amount := quantity.Value()
			if name == corev1.ResourceCPU {
				amount = quantity.MilliValue()
			}
			if pool.mayGrow() {
				largest[name] = max(largest[name], amount)
			}
		}
	}
	return largest
}

// sizeOf is the pod's greatest share of any resource of a node.
func sizeOf(pod *cluster.Pod, node map[corev1.ResourceName]int64) (size float64) {
	for _, request := range pod.Requests {
		if offered := node[request.Resource.Name]; offered > 0 {
			size = max(size, float64(request.Amount)/float64(offered))
		}
	}
	return size
}

// try places a pod if it fits, and leaves it to the caller to take it from its queue.
func (b *backlog) try(pod *cluster.Pod, node cluster.NodeID) bool {
	if b.world.Objection(pod, node) != nil {
		return false
	}
	b.world.PlaceAt(pod, node)
	b.turns++
	b.waiters[pod].turn = b.turns
	return true
}

// reseat repeats an earlier round's packing as far as it holds. Packing afresh could come out worse, and cost another node.
func (b *backlog) reseat(seats []seat) {
	byUID := map[types.UID]*cluster.Pod{}
	for pod := range b.waiters {
		byUID[pod.UID] = pod
	}
	for _, s := range seats {
		if node, exists := b.world.Lookup(s.node); exists && byUID[s.pod] != nil {
			b.try(byUID[s.pod], node)
		}
	}
	for _, q := range b.queues {
		q.pods = slices.DeleteFunc(q.pods, func(pod *cluster.Pod) bool { return pod.Node != cluster.NoNode })
	}
}

// seated lists the pods that have a place, in the order that they got it.
func (b *backlog) seated() []*cluster.Pod {
	pods := slices.DeleteFunc(slices.Collect(maps.Keys(b.waiters)), func(pod *cluster.Pod) bool { return pod.Node == cluster.NoNode })
	slices.SortFunc(pods, func(x, y *cluster.Pod) int { return b.waiters[x].turn - b.waiters[y].turn })
	return pods
}

// seatedOn lists those of one node.
func (b *backlog) seatedOn(node cluster.NodeID) []*cluster.Pod {
	return slices.DeleteFunc(slices.Clone(b.world.Pods(node)), func(pod *cluster.Pod) bool { return b.waiters[pod] == nil })
}

// unseat returns a node's pods to their queues.
func (b *backlog) unseat(node cluster.NodeID) {
	for _, pod := range b.seatedOn(node) {
		b.world.Remove(pod)
		q := b.waiters[pod].queue
		q.pods = append(q.pods, pod)
	}
}

// waiting lists the queues that have pods.
func (b *backlog) waiting() []*queue {
	return slices.DeleteFunc(slices.Clone(b.queues), func(q *queue) bool { return len(q.pods) == 0 })
}

// pour places a queue's pods on a node while they fit.
func (b *backlog) pour(q *queue, node cluster.NodeID) (placed int) {
	for len(q.pods) > 0 && b.try(q.pods[len(q.pods)-1], node) {
		q.pods = q.pods[:len(q.pods)-1]
		placed++
	}
	return placed
}

// fill places on one node all that fits.
func (b *backlog) fill(node cluster.NodeID) (placed int) {
	for before := -1; placed > before; {
		before = placed
		for _, q := range b.queues {
			placed += b.pour(q, node)
		}
	}
	return placed
}

// settle places these queues' pods on any node. It goes round again, as a spread lets each domain advance only in step.
func (b *backlog) settle(queues []*queue) {
	for before := -1; b.turns > before; {
		before = b.turns
		for _, q := range queues {
			if len(q.pods) > 0 {
				for _, node := range b.world.Feasible(q.pods[0]) {
					b.pour(q, node)
				}
			}
		}
	}
}
