package autoscaler

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// A batch of nodes to remove has up to smallestBatch, or one in batchShare of the cluster's.
const smallestBatch, batchShare = 10, 10

// registrar is the part of moving.Stage that consolidation needs.
type registrar interface {
	PoolOf(node *corev1.Node) string
	StaysOnNode(pod *corev1.Pod) bool
	Replaceable(pod *corev1.Pod) bool
}

// consolidation chooses the nodes to remove.
type consolidation struct {
	profile.Consolidation
	registrar registrar
	pools     map[string]*pool
	// idle has the nodes that are under-used now.
	idle map[string]*idleNode
	// failed has the nodes whose drain was given up, until they are well used again.
	failed map[string]bool
}

type idleNode struct {
	name  string
	pool  *pool
	since time.Duration
	use   float64
	// pods would have to go.
	pods []*corev1.Pod
}

func newConsolidation(settings profile.Consolidation, r registrar, pools []*pool) *consolidation {
	c := &consolidation{Consolidation: settings, registrar: r, pools: map[string]*pool{}, failed: map[string]bool{}}
	for _, p := range pools {
		if p.mayGrow() {
			c.pools[p.Name] = p
		}
	}
	return c
}

// survey notes which nodes are under-used. It comes before any pod is assumed in the world.
func (c *consolidation) survey(w *whatif.World, now time.Duration) {
	idle := map[string]*idleNode{}
	for _, id := range w.Order() {
		node := w.Node(id)
		n := &idleNode{name: node.Name, pool: c.pools[c.registrar.PoolOf(node)], since: now}
		if n.pool == nil || !whatif.InService(node) {
			continue
		}
		requested := map[*cluster.Resource]int64{}
		for _, pod := range c.movers(w, id) {
			n.pods = append(n.pods, pod.Object)
			for _, request := range pod.Requests[cluster.CPU:] {
				requested[request.Resource] += request.Amount
			}
		}
		for resource, amount := range requested {
			n.use = max(n.use, 100*float64(amount)/float64(max(1, resource.Allocatable[id])))
		}
		if n.use >= float64(c.Below) {
			delete(c.failed, n.name)
			continue
		}
		if before := c.idle[n.name]; before != nil {
			n.since = before.since
		}
		idle[n.name] = n
	}
	c.idle = idle
}

func (c *consolidation) movers(w *whatif.World, node cluster.NodeID) []*cluster.Pod {
	return slices.DeleteFunc(slices.Clone(w.Pods(node)), func(pod *cluster.Pod) bool { return c.registrar.StaysOnNode(pod.Object) })
}

// ripe lists the nodes that have been under-used for long enough since calm began, the emptiest first.
func (c *consolidation) ripe(calm, now time.Duration) (nodes []*idleNode) {
	for _, n := range c.idle {
		if now-max(n.since, calm) >= c.After.Duration {
			nodes = append(nodes, n)
		}
	}
	slices.SortFunc(nodes, func(a, b *idleNode) int { return cmp.Or(cmp.Compare(a.use, b.use), cmp.Compare(b.name, a.name)) })
	return nodes
}

// choose picks the candidates that can go together, and says why the others cannot. It moves their pods in the world.
func (c *consolidation) choose(w *whatif.World, whole map[whatif.Owner]bool, candidates []*idleNode) (chosen []*idleNode, kept []result.KeptNodes) {
	for _, object := range w.Untried {
		pod := w.NewPod(object)
		if best := w.Best(pod); len(best) > 0 {
			w.PlaceAt(pod, best[0])
		}
	}
	inService, budgets := map[string]int{}, budgetsOf(w)
	for _, id := range w.Order() {
		if node := w.Node(id); whatif.InService(node) {
			inService[c.registrar.PoolOf(node)]++
		}
	}
	for _, n := range candidates {
		if len(chosen) == max(smallestBatch, len(w.Order())/batchShare) {
			break
		}
		id, _ := w.Lookup(n.name)
		spent, keep := budgets.covering(n.pods), result.KeptNodes{Pool: n.pool.Name}
		switch {
		case inService[n.pool.Name] <= n.pool.record.Min:
			keep.Cause = result.AtMinimum
		case slices.ContainsFunc(n.pods, func(pod *corev1.Pod) bool { return !c.registrar.Replaceable(pod) }):
			keep.Cause = result.NoOwner
		case c.failed[n.name] && len(n.pods) > 0:
			keep.Cause = result.DrainFailed
		case slices.ContainsFunc(spent, func(b *budget) bool { return b.allowed <= 0 }):
			keep.Cause = result.OverBudget
		case slices.ContainsFunc(n.pods, func(pod *corev1.Pod) bool { return !whole[whatif.OwnerOf(pod)] }), !w.Vacate(id, c.movers(w, id)):
			keep.Cause = result.NoRoom
		default:
			chosen = append(chosen, n)
			inService[n.pool.Name]--
			for _, b := range spent {
				b.allowed--
			}
			continue
		}
		kept = countKept(kept, keep)
	}
	return chosen, kept
}

func countKept(kept []result.KeptNodes, one result.KeptNodes) []result.KeptNodes {
	i, found := slices.BinarySearchFunc(kept, one, func(a, b result.KeptNodes) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Cause, b.Cause))
	})
	if !found {
		kept = slices.Insert(kept, i, one)
	}
	kept[i].Nodes++
	return kept
}
