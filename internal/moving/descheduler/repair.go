package descheduler

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
)

// planner chooses one round's evictions. Its world and its spreads show the moves chosen so far.
type planner struct {
	world   *whatif.World
	spreads []*spread
	// movable says that a pod is of the workload, and would be replaced.
	movable func(pod *corev1.Pod, workload string) bool
}

// move is an eviction, and where the successor is expected.
type move struct {
	pod, successor *cluster.Pod
	from           cluster.NodeID
	// affected are the spreads that count the pod.
	affected []*spread
}

// repair lists up to limit pods to evict. Each comes from the fullest domain that has one to give.
// Moves that would not in the end lower the skew, as when the emptiest domain has no room, are left out.
func (p *planner) repair(s *spread, limit int) (evict []*corev1.Pod) {
	var moves []move
	sources, worthwhile := p.sources(s), 0
	for skew := s.skew(); skew > int(s.MaxSkew) && worthwhile < limit; {
		m, found := p.nextMove(s, sources)
		if !found {
			break
		}
		if moves = append(moves, m); s.skew() < skew {
			skew, worthwhile = s.skew(), len(moves)
		}
	}
	kept := min(worthwhile, limit)
	for _, m := range moves[kept:] {
		p.lift(m.successor, m.affected)
		p.put(m.pod, m.from, m.affected)
	}
	for _, m := range moves[:kept] {
		evict = append(evict, m.pod.Object)
	}
	return evict
}

// sources has, by domain and then node, the pods of the spread's workload that may be evicted.
func (p *planner) sources(s *spread) map[string][][]*cluster.Pod {
	sources := map[string][][]*cluster.Pod{}
	for _, id := range p.world.Order() {
		node := p.world.Node(id)
		domain, counts := s.domainOf[node.Name]
		if !counts || !whatif.InService(node) {
			continue
		}
		var pods []*cluster.Pod
		for _, pod := range p.world.Pods(id) {
			if o := pod.Object; o.Spec.NodeName != "" && s.covers(o) && p.movable(o, s.workload) {
				pods = append(pods, pod)
			}
		}
		if pods != nil {
			sources[domain] = append(sources[domain], pods)
		}
	}
	return sources
}

// nextMove uses up sources. A node's pods are alike, so where one cannot move, the rest are not tried.
func (p *planner) nextMove(s *spread, sources map[string][][]*cluster.Pod) (move, bool) {
	least, _ := s.extremes()
	fullestFirst := func(a, b string) int { return cmp.Or(s.counts[b]-s.counts[a], cmp.Compare(a, b)) }
	for _, domain := range slices.SortedFunc(maps.Keys(sources), fullestFirst) {
		for s.counts[domain] > least+1 && len(sources[domain]) > 0 {
			nodes := sources[domain]
			fullest := 0
			for i := range nodes {
				if len(nodes[i]) > len(nodes[fullest]) {
					fullest = i
				}
			}
			m, moved := p.try(s, nodes[fullest][0])
			if nodes[fullest] = nodes[fullest][1:]; !moved || len(nodes[fullest]) == 0 {
				sources[domain] = slices.Delete(nodes, fullest, fullest+1)
			}
			if moved {
				return m, true
			}
		}
	}
	return move{}, false
}

// try moves a pod if every node that the scheduler may choose for its successor is in an emptier domain, and harms no spread.
func (p *planner) try(s *spread, pod *cluster.Pod) (move, bool) {
	m := move{pod: pod, successor: p.world.Successor(pod), from: pod.Node}
	var tolerated []int
	for _, other := range p.spreads {
		if other.covers(pod.Object) {
			m.affected, tolerated = append(m.affected, other), append(tolerated, max(int(other.MaxSkew), other.skew()))
		}
	}
	from := p.world.Name(m.from)
	p.lift(pod, m.affected)
	best := p.world.Best(m.successor)
	good := len(best) > 0 && !slices.ContainsFunc(best, func(to cluster.NodeID) bool {
		domain, counts := s.domainOf[p.world.Name(to)]
		return !counts || s.counts[domain] >= s.counts[s.domainOf[from]]
	})
	for i, other := range m.affected {
		good = good && !p.harms(other, from, best, tolerated[i])
	}
	if !good {
		p.put(pod, m.from, m.affected)
		return move{}, false
	}
	p.put(m.successor, best[0], m.affected)
	return m, true
}

// harms says that a lifted pod would raise the skew above tolerated, on one of these nodes.
func (p *planner) harms(s *spread, from string, nodes []cluster.NodeID, tolerated int) bool {
	least, most := s.extremes()
	return slices.ContainsFunc(nodes, func(to cluster.NodeID) bool {
		domain, counts := s.domainOf[p.world.Name(to)]
		if !counts {
			return most-least > tolerated
		}
		return domain != s.domainOf[from] && max(most, s.counts[domain]+1)-least > tolerated
	})
}

func (p *planner) lift(pod *cluster.Pod, affected []*spread) {
	for _, s := range affected {
		s.add(p.world.Name(pod.Node), -1)
	}
	p.world.Remove(pod)
}

func (p *planner) put(pod *cluster.Pod, node cluster.NodeID, affected []*spread) {
	p.world.PlaceAt(pod, node)
	for _, s := range affected {
		s.add(p.world.Name(node), +1)
	}
}
