package autoscaler

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
)

// pool is one of the profile's, whether or not it may grow.
type pool struct {
	*profile.Pool
	// record has a Max of 0 for a pool that may not grow.
	record result.ScaledPool
}

// newPools scales a minimum with its pool, and the headroom with the cluster. So a pool written at
// a limit is there at any size, and the rounding of a small pool's size is not multiplied.
func newPools(p *profile.Profile, nodes int, withCluster func(int) int) (pools []*pool) {
	for i, size := range scenario.PoolSizes(p, nodes) {
		written := &p.Cluster.Pools[i]
		record := result.ScaledPool{Name: written.Name}
		if limits := written.Autoscale; limits != nil {
			record.Min = (limits.Min*size + written.Nodes/2) / max(1, written.Nodes)
			record.Max = size + withCluster(limits.Max-written.Nodes)
		}
		pools = append(pools, &pool{written, record})
	}
	return pools
}

func (p *pool) mayGrow() bool { return p.Autoscale != nil }

// zones has the empty name for a pool without any.
func (p *pool) zones() []string {
	if names := p.ZoneNames(); len(names) > 0 {
		return names
	}
	return []string{""}
}

// supplier is the part of moving.Stage that planning needs.
type supplier interface {
	PoolOf(node *corev1.Node) string
	WorkloadOf(pod *corev1.Pod) string
	Preview(pool, zone string) *corev1.Node
	Reserve(pool, zone string) *corev1.Node
	Residents(node *corev1.Node) []*corev1.Pod
}

// newcomer is a node that has not joined.
type newcomer struct {
	pool *pool
	node *corev1.Node
}

// enter puts the node into the world, with all that it would bring along.
func (n newcomer) enter(w *whatif.World, supply supplier) cluster.NodeID {
	if len(n.pool.VolumeLimits) > 0 {
		limits := n.pool.CSINode(0)
		limits.Name = n.node.Name
		w.SetObject(limits)
	}
	id, _ := w.SetNode(n.node)
	for _, pod := range supply.Residents(n.node) {
		w.PlaceAt(w.NewPod(pod), id)
	}
	return id
}

// leave takes the node out again, with whatever pods it has.
func (n newcomer) leave(w *whatif.World) {
	id, _ := w.Lookup(n.node.Name)
	for len(w.Pods(id)) > 0 {
		w.Remove(w.Pods(id)[0])
	}
	w.DeleteNode(n.node.Name)
}
