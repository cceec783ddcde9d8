package topology

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// credit gives a node weight for each of some pods in its domain.
type credit struct {
	label  *cluster.Label
	pods   *tally
	weight int64
}

func (p *affinity) PreScore(pod *cluster.Pod, _ []cluster.NodeID) *engine.Status {
	p.ledger.trim()
	p.credits = p.credits[:0]
	prefers := false
	for term, weight := range preferredTerms(pod.Shape) {
		prefers = true
		c, err := p.termCounter(term, pod)
		if err != nil {
			return engine.Error(fmt.Errorf("preferred pod affinity or anti-affinity: %w", err))
		}
		if c.occupied > 0 {
			p.credits = append(p.credits, credit{c.layout.label, &c.tally, weight})
		}
	}
	if prefers || !p.ownPreferencesOnly {
		p.preferences = p.held.selecting(p.preferences[:0], &p.held.preferences, pod)
		for _, term := range p.preferences {
			p.credits = append(p.credits, credit{term.label, &term.tally, term.weight})
		}
	}
	return skipUnless(len(p.credits) > 0)
}

func (p *affinity) Score(_ *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	for _, c := range p.credits {
		values := c.label.Values
		for i, node := range nodes {
			scores[i] += c.weight * int64(c.pods.at(values[node]))
		}
	}
	least, most := slices.Min(scores), slices.Max(scores)
	if least == most {
		clear(scores)
		return
	}
	for i, score := range scores {
		// kube-scheduler divides first, so 29 out of 100 comes to 28.
		scores[i] = int64(engine.MaxScore * (float64(score-least) / float64(most-least)))
	}
}
