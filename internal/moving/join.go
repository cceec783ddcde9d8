package moving

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// pool hands out the numbers of new nodes.
type pool struct {
	*profile.Pool
	// size is its nodes at the cell's start.
	size  int
	taken map[int]bool
	// cursors has, for each zone asked for, a number below which none is free.
	cursors map[string]int
	// numbers has those of the nodes that were previewed or reserved.
	numbers map[string]int
}

func newPools(p *profile.Profile, nodes int) map[string]*pool {
	pools := map[string]*pool{}
	for i, size := range scenario.PoolSizes(p, nodes) {
		written := &p.Cluster.Pools[i]
		pools[written.Name] = &pool{Pool: written, size: size, taken: map[int]bool{}, cursors: map[string]int{}, numbers: map[string]int{}}
	}
	return pools
}

// free is the lowest unused number in the zone, or in any if the pool's new nodes never have it.
func (p *pool) free(zone string) int {
	for i, misses := max(p.size, p.cursors[zone]), 0; misses <= len(p.Zones)+p.Nodes; i++ {
		switch {
		case zone != "" && p.Zone(i) != zone:
			misses++
		case p.taken[i]:
			misses = 0
		default:
			p.cursors[zone], p.numbers[p.NodeName(i)] = i, i
			return i
		}
	}
	return p.free("")
}

// Preview is the node that Reserve would give now.
func (s *Stage) Preview(pool, zone string) *corev1.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.pools[pool]
	return p.Node(p.free(zone))
}

// Reserve takes the name of a new node in a zone, or with "" in the next one. If it joins, its node-hours count from now.
func (s *Stage) Reserve(pool, zone string) *corev1.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reserve(pool, zone)
}

func (s *Stage) reserve(pool, zone string) *corev1.Node {
	p := s.pools[pool]
	i := p.free(zone)
	p.taken[i] = true
	s.node(p.NodeName(i)).since = s.clock()
	return p.Node(i)
}

func (s *Stage) newcomer(node *corev1.Node) scenario.Newcomer {
	p := s.pools[s.PoolOf(node)]
	var number int
	s.locked(func() { number = p.numbers[node.Name] })
	return scenario.NewNode(s.profile, p.Pool, number)
}

// Residents are the perNode pods that would join with a previewed or reserved node, as the server would store them.
func (s *Stage) Residents(node *corev1.Node) (pods []*corev1.Pod) {
	classes := func(yield func(*schedulingv1.PriorityClass) bool) {
		for _, object := range s.profile.Objects {
			if class, is := object.(*schedulingv1.PriorityClass); is && !yield(class) {
				return
			}
		}
	}
	for _, pod := range s.newcomer(node).Pods {
		_ = apidefaults.Priority(pod, classes) // Loading has reported any error.
		apidefaults.Pod(pod)
		pods = append(pods, pod)
	}
	return pods
}

// Join creates reserved nodes, and returns when the view has them.
func (s *Stage) Join(ctx context.Context, nodes ...*corev1.Node) error {
	err := each(ctx, len(nodes), inFlight, func(ctx context.Context, i int) error {
		newcomer := s.newcomer(nodes[i])
		// These come first, or the scheduler would give their room away.
		for _, pod := range newcomer.Pods {
			if err := s.createPod(ctx, pod, s.residents); err != nil {
				return err
			}
		}
		if newcomer.CSINode != nil {
			if err := s.create(ctx, newcomer.CSINode); err != nil {
				return err
			}
		}
		return s.create(ctx, newcomer.Node)
	})
	if err != nil {
		return err
	}
	return s.awaitNodes(ctx, nodes)
}

func (s *Stage) awaitNodes(ctx context.Context, nodes []*corev1.Node) error {
	return s.await(ctx, "nodes yet to show", func() int {
		for len(nodes) > 0 && s.node(nodes[0].Name).stored != nil {
			nodes = nodes[1:]
		}
		return len(nodes)
	})
}

// Remove deletes a node, whose pods are lost with it, and returns when the view no longer has it.
func (s *Stage) Remove(ctx context.Context, name string) error {
	var n *node
	s.locked(func() {
		n = s.node(name)
		n.removed = true
		s.reviewPodsOn(n)
	})
	if err := s.delete(ctx, nodeResource, "", name); err != nil {
		return err
	}
	return s.await(ctx, "node yet to go", func() int { return oneIf(n.exists) })
}
