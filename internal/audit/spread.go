package audit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const brokenSpread kind = "broken topology spread"

func isSoft(c corev1.TopologySpreadConstraint) bool {
	return c.WhenUnsatisfiable != corev1.DoNotSchedule
}

func spreadKeyObjection(b binding) string { return b.pod.demand.missingSpreadKey(b.state) }

func (d *demand) missingSpreadKey(state *nodeState) string {
	for i := range d.spread {
		if objection := missingLabel(state, d.spread[i].TopologyKey); objection != "" {
			return objection
		}
	}
	return ""
}

// spread is a hard constraint as it applies to one workload.
type spread struct {
	demand                         *demand
	key                            string
	maxSkew, minDomains            int
	honoursAffinity, honoursTaints bool
	query                          podQuery
	// countsItself says that the pods with the constraint match its selector.
	countsItself bool
}

func (h *hindsight) spreadRules(d *demand, id *identity) (rules []rule) {
	for i := range d.spread {
		if s, certain := spreadOf(d, &d.spread[i], id); certain {
			ruleID := fmt.Sprintln("spread", id.namespace, s.query.selector, s.maxSkew, s.minDomains, s.countsItself, s.layoutID())
			rules = append(rules, rule{ruleID, func(carriers []*pod) { h.judgeSpread(s, carriers) }})
		}
	}
	return rules
}

// spreadOf fails if the constraint counts no pods, or if the pod's changing labels leave its meaning open.
func spreadOf(d *demand, c *corev1.TopologySpreadConstraint, id *identity) (s *spread, certain bool) {
	selector := parseSelector(c.LabelSelector)
	sets := id.labelSets()
	for _, key := range c.MatchLabelKeys {
		value, labelled := sets[0][key]
		if slices.ContainsFunc(sets, func(set labels.Set) bool { return set.Has(key) != labelled || set[key] != value }) {
			return nil, false
		}
		if labelled {
			same, _ := labels.SelectorFromValidatedSet(labels.Set{key: value}).Requirements()
			selector = selector.Add(same...)
		}
	}
	self := certaintyOf(selector, sets)
	s = &spread{
		demand:          d,
		key:             c.TopologyKey,
		maxSkew:         int(c.MaxSkew),
		honoursAffinity: c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor,
		honoursTaints:   c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor,
		query:           podQuery{selector: selector, namespaces: []string{id.namespace}},
		countsItself:    self == surely,
	}
	if c.MinDomains != nil {
		s.minDomains = int(*c.MinDomains)
	}
	return s, self != maybe && !selector.Empty()
}

func (s *spread) domainOf(n *node, state *nodeState) (string, bool) {
	d := s.demand
	excluded := d.missingSpreadKey(state) != "" ||
		s.honoursAffinity && (!d.selects(state) || !admits(d.nodeAffinity, n.name, state)) ||
		s.honoursTaints && d.repellent(state) != nil
	return state.labels[s.key], !excluded
}

// layoutID spells out all that domainOf depends on.
func (s *spread) layoutID() string {
	id := s.key + " among"
	for i := range s.demand.spread {
		id += " " + s.demand.spread[i].TopologyKey
	}
	if s.honoursAffinity {
		id += fmt.Sprintf(" selected by %v %v", labels.Set(s.demand.nodeSelector), s.demand.nodeTerms)
	}
	if s.honoursTaints {
		id += " tolerating"
		for i := range s.demand.tolerations {
			id += s.demand.tolerations[i].String()
		}
	}
	return id
}

// judgeSpread can only count on nodes that stood still, and over a rolling upgrade none does. So it looks again at shorter stretches.
func (h *hindsight) judgeSpread(s *spread, carriers []*pod) {
	members, whole := boundUnder(spreadFilter, carriers)
	if len(members) == 0 {
		return
	}
	stretches := h.news.divide(members, whole)
	h.judgeSkews(s, members, whole)
	for _, one := range stretches {
		h.judgeSkews(s, one.pods, one.window)
	}
}

// judgeSkews holds each binding to the skew that the last decision in its domain
// must have seen, and then the last decision of all to the skew that was left.
func (h *hindsight) judgeSkews(s *spread, members []*pod, whole window) {
	l := h.layout(s.layoutID(), whole, s.domainOf)
	members = slices.DeleteFunc(members, func(p *pod) bool { return !l.places[p.node].steady || s.honoursTaints && p.retolerated })
	if len(members) == 0 {
		return
	}
	slices.SortStableFunc(members, func(a, b *pod) int { return cmp.Compare(a.window().from, b.window().from) })
	c := newCensus(s, l, members, h.matching(s.query))
	clean := true
	for _, p := range members {
		if objection := c.objectionTo(p); objection != "" {
			h.accuse(p, brokenSpread, objection)
			clean = false
		}
	}
	if clean && s.countsItself {
		if last, objection := c.objectionToTheEnd(members); objection != "" {
			h.accuse(last, brokenSpread, objection)
		}
	}
}
