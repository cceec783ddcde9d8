package audit

import (
	"fmt"
	"slices"
)

const brokenPodAffinity kind = "unmatched pod affinity"

func podAffinityKeyObjection(b binding) string {
	for i := range b.pod.demand.podAffinity {
		if objection := missingLabel(b.state, b.pod.demand.podAffinity[i].TopologyKey); objection != "" {
			return objection
		}
	}
	return ""
}

// affinityRules makes one rule of all terms, because only a pod that matches them all counts.
func (h *hindsight) affinityRules(d *demand, id *identity) []rule {
	if len(d.podAffinity) == 0 {
		return nil
	}
	ruleID := "affinity " + id.namespace
	for i := range d.podAffinity {
		ruleID += d.podAffinity[i].String()
	}
	return []rule{{ruleID, func(carriers []*pod) {
		var queries []podQuery
		for i := range d.podAffinity {
			queries = append(queries, queryOf(&d.podAffinity[i], id.namespace))
		}
		for i := range d.podAffinity {
			h.judgeAffinity(d.podAffinity[i].TopologyKey, queries, carriers)
		}
	}}}
}

// company is the whereabouts of the pods that an affinity asks for, under one topology key.
type company struct {
	*layout
	// whole spans the lives of all pods with the affinity, up to the last binding.
	whole window
	// assumable are the times in which a scheduler may have assumed one of them on any node.
	assumable spans
	// certain are the stays of those that surely count, in any domain.
	certain spans
	domains map[string]*domainCompany
	// firstRover is when the first was created that can have opened any domain
	// to the others, because it does not obey the affinity itself.
	firstRover uint64
}

type domainCompany struct {
	possible, certain spans
	// hosts are the stays of those that do not obey the affinity themselves.
	hosts spans
}

func (h *hindsight) judgeAffinity(key string, queries []podQuery, carriers []*pod) {
	bound, whole := boundUnder(podAffinityFilter, carriers)
	if len(bound) == 0 {
		return
	}
	whole.from = min(whole.from, carriers[0].created)
	c := &company{layout: h.layoutByLabel(key, whole), whole: whole, domains: map[string]*domainCompany{}, firstRover: never}
	followers := map[*pod]bool{}
	for _, p := range carriers {
		followers[p] = p.obeys(podAffinityFilter)
	}
	for p, match := range h.matching(queries...) {
		c.add(p, match, followers[p] && match == surely)
	}
	for _, p := range bound {
		self := h.matches(p.identity, queries...)
		domains := c.places[p.node].domains
		if len(domains) > 0 && !slices.ContainsFunc(domains, func(domain string) bool { return c.allows(p, self, entry(c.domains, domain)) }) {
			h.accuse(p, brokenPodAffinity, fmt.Sprintf("no pod that its affinity asks for can have led it to %s=%s", key, domains[0]))
		}
	}
}

func (c *company) add(p *pod, match certainty, follows bool) {
	if !p.direct {
		// One that is deleted unbound stays assumed until its binding fails, which leaves no trace.
		c.assumable.add(p.created, p.arrived)
	}
	place := c.places[p.node]
	settled := p.arrived <= c.whole.from && match == surely && (place.steady || place.domains == nil)
	if !follows && !settled {
		c.firstRover = min(c.firstRover, p.created)
	}
	if p.arrived == never {
		return
	}
	for _, name := range place.domains {
		domain := entry(c.domains, name)
		domain.possible.add(p.arrived, p.left)
		if !follows {
			domain.hosts.add(p.arrived, p.left)
		}
		if place.steady && match == surely {
			domain.certain.add(p.arrived, p.left)
			c.certain.add(p.arrived, p.left)
		}
	}
}

// allows says whether p, which matches its own affinity as self says, can have been placed in the domain.
func (c *company) allows(p *pod, self certainty, domain *domainCompany) bool {
	w := p.window()
	bound, assumed := domain.possible.touching(w), c.assumable.touching(w)
	if self != surelyNot {
		// The pod itself is in both counts.
		bound, assumed = bound-1, assumed-1
	}
	mayBeFirst := self != surelyNot && c.certain.covering(w) <= 0
	if p.checked {
		return bound > 0 || mayBeFirst
	}
	return (bound+assumed > 0 || mayBeFirst) && !c.split(p, self, domain)
}

// split holds however many pods are pending. Pods that only follow each other all
// end up where the first of them went, so they are never in two domains at once.
func (c *company) split(p *pod, self certainty, domain *domainCompany) bool {
	if c.shrinks || c.firstRover <= p.arrived || domain.hosts.touching(window{c.whole.from, p.arrived}) > 0 {
		return false
	}
	w := p.window()
	if self == surely {
		// From its decision on, the pod itself holds the others to its domain.
		w.from = w.to
	}
	return c.certain.covering(w) > domain.certain.covering(w)
}
