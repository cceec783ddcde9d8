package topology

import (
	"iter"

	"github.com/podstorm/podstorm/engine/cluster"
)

// population files the placed pods by trait, so that a new counter meets few that it does not count.
type population struct {
	cohorts  map[*cluster.Shape]*cohort
	postings postings[*cohort]
}

// cohort is the placed pods of one shape.
type cohort struct {
	shape *cluster.Shape
	nodes map[cluster.NodeID]int32 // how many are on each
}

func newPopulation() population {
	return population{map[*cluster.Shape]*cohort{}, postings[*cohort]{}}
}

func (p *population) add(pod *cluster.Pod, delta int32) {
	c := p.cohorts[pod.Shape]
	if c == nil {
		c = &cohort{pod.Shape, map[cluster.NodeID]int32{}}
		p.cohorts[pod.Shape] = c
		for t := range traitsOf(pod.Shape) {
			p.postings.add(t, c)
		}
	}
	if count := c.nodes[pod.Node] + delta; count > 0 {
		c.nodes[pod.Node] = count
		return
	}
	if delete(c.nodes, pod.Node); len(c.nodes) == 0 {
		delete(p.cohorts, pod.Shape)
		for t := range traitsOf(pod.Shape) {
			p.postings.remove(t, c)
		}
	}
}

// candidates yields, once each, the cohorts in the selection and perhaps some others.
func (p *population) candidates(s selection) iter.Seq[*cohort] {
	return func(yield func(*cohort) bool) {
		for _, t := range p.postings.rarest(s) {
			for c := range p.postings[t] {
				if !yield(c) {
					return
				}
			}
		}
	}
}
