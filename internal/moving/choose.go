package moving

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/podstorm/podstorm/internal/profile"
)

// onNodes takes a step's nodes before a later step can, and returns the rest of it. It wants the lock.
func (s *Stage) onNodes(a *act, eligible func(*node) bool, take func(*node), rest func(context.Context, *act, []*node) error) func(context.Context, *act) error {
	nodes, err := s.choose(a, eligible)
	if err != nil {
		return func(context.Context, *act) error { return err }
	}
	names := make([]string, len(nodes))
	for i, n := range nodes {
		take(n)
		names[i] = n.name
		if a.Do == profile.Fail || a.Do == profile.Remove {
			for p := range n.pods {
				a.Pods += oneIf(!p.going)
			}
		}
	}
	a.name(names)
	return func(ctx context.Context, a *act) error { return rest(ctx, a, nodes) }
}

// choose draws by the seed, the repeat and the step, so all settings of a repeat lose the same nodes.
func (s *Stage) choose(a *act, eligible func(*node) bool) ([]*node, error) {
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
