package topology

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// scoreScratch is reused from one Score to the next.
type scoreScratch struct {
	ranked   []cluster.NodeID // the feasible nodes that get a score
	crowding []float64        // parallel to ranked
	met      []uint64         // by domain, the last pass that met it
	pass     uint64
}

func (p *spread) PreScore(pod *cluster.Pod, _ []cluster.NodeID) *engine.Status {
	if p.soft = p.constraints(p.soft[:0], pod, corev1.ScheduleAnyway); len(p.soft) == 0 {
		return engine.Skip()
	}
	return p.attachCounters(p.soft, pod)
}

func (p *spread) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	var required []*cluster.Label
	if !p.systemDefaults || len(pod.Object.Spec.TopologySpreadConstraints) > 0 {
		for i := range p.soft {
			required = append(required, p.soft[i].counter.layout.label)
		}
	}
	s := &p.scratch
	s.ranked, s.crowding = s.ranked[:0], s.crowding[:0]
	for _, node := range nodes {
		if hasAll(required, node) {
			s.ranked, s.crowding = append(s.ranked, node), append(s.crowding, 0)
		}
	}
	for i := range p.soft {
		s.addCrowding(&p.soft[i])
	}

	least, most := int64(math.MaxInt64), int64(0)
	for i, crowding := range s.crowding {
		s.crowding[i] = math.Round(crowding)
		least, most = min(least, int64(s.crowding[i])), max(most, int64(s.crowding[i]))
	}
	at := 0
	for i, node := range s.ranked {
		at += slices.Index(nodes[at:], node)
		scores[at] = engine.MaxScore
		if raw := int64(s.crowding[i]); raw != least {
			scores[at] = engine.MaxScore * (most + least - raw) / most
		}
		at++
	}
}

func (s *scoreScratch) addCrowding(c *constraint) {
	layout := c.counter.layout
	values, blank := layout.label.Values, layout.blank()
	weight, allowance := math.Log(float64(s.countDomains(layout)+2)), float64(c.maxSkew-1)
	for i, node := range s.ranked {
		if values[node] != cluster.NoValue {
			// The conversion keeps the compiler from fusing the two operations, which rounds differently.
			s.crowding[i] += float64(float64(c.counter.at(layout.domainWith(blank, node)))*weight) + allowance
		}
	}
}

// countDomains returns how many domains the ranked nodes span.
func (s *scoreScratch) countDomains(layout *layout) (domains int) {
	if layout.grouping == byNode {
		return len(s.ranked)
	}
	s.pass++
	blank := layout.blank()
	for _, node := range s.ranked {
		d := layout.domainWith(blank, node)
		if s.met = covering(s.met, int(d)); s.met[d] != s.pass {
			s.met[d] = s.pass
			domains++
		}
	}
	return domains
}
