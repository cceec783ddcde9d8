package audit

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// census bounds the counts that a scheduler can have had for a spread constraint:
// from below in the domain that it chose, and from above in the others.
//
// A pending pod may have been assumed anywhere, even far from where it was bound
// in the end, since a binding can fail. But it counts in one domain at a time.
// So a decision is impossible if all pending pods together could not have
// raised the other domains to within maxSkew of the chosen one.
type census struct {
	*spread
	*layout
	residents map[string]*residents
	// loose are the times in which a pod that may count could be in any domain.
	loose spans
	// roving are those of them in which it was bound, to a node that changed its domain.
	roving spans

	// moves are the arrivals and departures still to be applied to levels, oldest first.
	moves []move
	// levels has the pods bound in each lasting domain, and histogram the domains at each level.
	levels    map[string]int
	histogram map[int]int
}

// residents are the pods that surely count in a domain. Members obey the constraint.
type residents struct{ members, others, departures moments }

type move struct {
	version uint64
	domain  string
	change  int
}

func newCensus(s *spread, l *layout, members []*pod, matching iter.Seq2[*pod, certainty]) *census {
	c := &census{spread: s, layout: l, residents: map[string]*residents{}, levels: map[string]int{}, histogram: map[int]int{0: l.lastingCount}}
	isMember := make(map[*pod]bool, len(members))
	for _, p := range members {
		isMember[p] = true
	}
	for p, match := range matching {
		c.add(p, match, isMember[p])
	}
	slices.SortFunc(c.moves, func(a, b move) int { return cmp.Compare(a.version, b.version) })
	return c
}

func (c *census) add(p *pod, match certainty, member bool) {
	if p.arrived == never {
		// One that is deleted unbound stays assumed until its binding fails, which leaves no trace.
		if !p.direct {
			c.loose.add(p.created, never)
		}
		return
	}
	gone, place := max(p.arrived, min(p.terminating, p.left)), c.places[p.node]
	if len(place.domains) > 1 {
		c.loose.add(p.created, gone)
		c.roving.add(p.arrived, gone)
		return
	}
	c.loose.add(p.created, p.arrived)
	if len(place.domains) == 0 || !c.lasting[place.domains[0]] {
		return
	}
	domain := place.domains[0]
	c.moves = append(c.moves, move{p.arrived, domain, +1})
	if gone != never {
		c.moves = append(c.moves, move{gone, domain, -1})
	}
	if place.steady && match == surely {
		r := entry(c.residents, domain)
		if r.departures.add(gone); member {
			r.members.add(p.arrived)
		} else {
			r.others.add(p.arrived)
		}
	}
}

// objectionTo takes the members as their windows begin. Of p and the members that reached its
// domain while it was pending, one was decided last, and counted the rest.
func (c *census) objectionTo(p *pod) string {
	w, domain := p.window(), c.domainOfMember(p)
	for ; len(c.moves) > 0 && c.moves[0].version <= w.from; c.moves = c.moves[1:] {
		c.shift(c.moves[0].domain, c.moves[0].change)
	}
	if p.checked {
		return c.objection(domain, w, c.roving.touching(w))
	}
	r := entry(c.residents, domain)
	rivals := max(0, r.members.within(w)-r.departures.within(w))
	return c.objection(domain, w, c.loose.touching(w)-rivals)
}

// objectionToTheEnd comes after objectionTo. When the last member of all was decided,
// the others were where they would be bound, so one of the late ones must fit the final counts.
func (c *census) objectionToTheEnd(members []*pod) (last *pod, objection string) {
	w := window{from: members[len(members)-1].window().from}
	var late []*pod
	for _, p := range members {
		if p.arrived > w.from {
			late = append(late, p)
			c.shift(c.domainOfMember(p), +1)
			if p.arrived > w.to {
				last, w.to = p, p.arrived
			}
		}
	}
	loose := c.loose.touching(w) - len(late)
	if last == nil || slices.ContainsFunc(late, func(p *pod) bool { return c.objection(c.domainOfMember(p), w, loose) == "" }) {
		return nil, ""
	}
	return last, c.objection(c.domainOfMember(last), w, loose)
}

// objection says why no member can have been the last in the window to go to the domain.
func (c *census) objection(domain string, w window, loose int) string {
	r := entry(c.residents, domain)
	count := r.members.upTo(w.to) + r.others.upTo(w.from) - r.departures.upTo(w.to)
	floor := count - c.maxSkew
	if floor <= 0 {
		return ""
	}
	if len(c.lasting) < c.minDomains {
		return fmt.Sprintf("%s=%s then has %d matching pods, and maxSkew is %d with %d of %d domains",
			c.key, domain, count, c.maxSkew, len(c.lasting), c.minDomains)
	}
	lacking := -max(0, floor-c.levels[domain])
	for level, domains := range c.histogram {
		lacking += max(0, floor-level) * domains
	}
	if lacking <= loose {
		return ""
	}
	return fmt.Sprintf("%s=%s then has %d matching pods, and the other domains are at least %d short of what maxSkew %d needs",
		c.key, domain, count, lacking-loose, c.maxSkew)
}

func (c *census) domainOfMember(p *pod) string { return c.places[p.node].domains[0] }

func (c *census) shift(domain string, change int) {
	level := c.levels[domain]
	if c.histogram[level]--; c.histogram[level] == 0 {
		delete(c.histogram, level)
	}
	c.levels[domain] = level + change
	c.histogram[level+change]++
}
