package audit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const brokenAntiAffinity kind = "broken pod anti-affinity"

func (h *hindsight) antiAffinityRules(d *demand, id *identity) (rules []rule) {
	for i := range d.podAntiAffinity {
		term := &d.podAntiAffinity[i]
		rules = append(rules, rule{"anti-affinity " + id.namespace + term.String(), func(carriers []*pod) {
			h.judgeAntiAffinity(term, id.namespace, carriers)
		}})
	}
	return rules
}

// side is a pod's part in a term. It may play both.
type side int

const (
	repelling side = iota
	repelled
)

// judgeAntiAffinity looks for a pod with the term and one that it selects, bound in one
// domain at one time. The term works both ways, so no order of decisions allows that.
func (h *hindsight) judgeAntiAffinity(term *corev1.PodAffinityTerm, namespace string, carriers []*pod) {
	type arrival struct {
		*pod
		side side
	}
	var arrivals []arrival
	for _, p := range carriers {
		arrivals = append(arrivals, arrival{p, repelling})
	}
	for p, c := range h.matching(queryOf(term, namespace)) {
		if c == surely {
			arrivals = append(arrivals, arrival{p, repelled})
		}
	}
	arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool { return a.arrived == never })
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.arrived, b.arrived) })

	residents := map[string]*[2][]*pod{}
	for _, a := range arrivals {
		for state := range a.node.states.existing(window{a.arrived, a.left}) {
			if value, labelled := state.labels[term.TopologyKey]; labelled {
				sides := entry(residents, value)
				h.judgeNewcomer(a.pod, label{term.TopologyKey, value}, &sides[repelled-a.side])
				sides[a.side] = append(sides[a.side], a.pod)
			}
		}
	}
}

// judgeNewcomer accuses p if it met one of its opponents in the domain. It drops those that have left.
func (h *hindsight) judgeNewcomer(p *pod, domain label, opponents *[]*pod) {
	stayedIn := func(n *node) bool {
		return n.states.throughout(p.window(), func(state *nodeState) bool {
			value, labelled := state.labels[domain.key]
			return labelled && value == domain.value
		})
	}
	if p.accused || !p.obeys(podAffinityFilter) || !stayedIn(p.node) {
		return
	}
	for _, other := range *opponents {
		if other != p && p.meets(other, podAffinityFilter) && stayedIn(other.node) {
			h.accuse(p, brokenAntiAffinity, fmt.Sprintf("it may not share %s=%s with %s", domain.key, domain.value, other.key))
			return
		}
	}
	*opponents = slices.DeleteFunc(*opponents, func(other *pod) bool { return other.left < p.arrived })
}
