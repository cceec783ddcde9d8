package moving

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/podstorm/podstorm/internal/profile"
)

// choose draws a step's nodes among the eligible ones, and takes each before another step can. Both functions run under the lock.
// The draw depends on the seed, the repeat and the step, so all settings of a repeat lose the same nodes.
func (s *Stage) choose(a *act, eligible func(*node) bool, take func(*node)) ([]*node, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var nodes []*node
	for _, n := range s.nodes {
		if n.exists && (a.Pool == "" || a.Pool == n.pool) && (a.Zone == "" || a.Zone == n.zone) && eligible(n) {
			nodes = append(nodes, n)
		}
	}
	count := s.howMany(a.Step, len(nodes))
	if count > len(nodes) {
		return nil, fmt.Errorf("it needs %s%s, and %d are left that no other step or controller has taken: ask for fewer", counted(count, "node"), a.place(), len(nodes))
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.name, b.name) })
	stream := fnv.New64a()
	fmt.Fprint(stream, s.options.Point.Repeat, a.section, a.index)
	rand.New(rand.NewPCG(s.profile.Seed, stream.Sum64())).Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	if a.Do == profile.Remove {
		inService := func(n *node) int { return oneIf(!n.failed && !n.cordoned) }
		slices.SortStableFunc(nodes, func(a, b *node) int { return inService(a) - inService(b) })
	}
	names := make([]string, count)
	for i, n := range nodes[:count] {
		take(n)
		names[i] = n.name
	}
	a.name(names)
	return nodes[:count], nil
}

// howMany is at least 1. A count scales with its pool, so that all of a pool stays all of it.
func (s *Stage) howMany(step profile.Step, eligible int) int {
	count := float64(eligible)
	switch p := s.pools[step.Pool]; {
	case step.Share > 0:
		count *= step.Share
	case step.Count > 0 && p != nil && p.Nodes > 0:
		count = float64(step.Count) * float64(p.size) / float64(p.Nodes)
	case step.Count > 0:
		return s.Scaled(step.Count)
	}
	return max(1, int(math.Round(count)))
}
