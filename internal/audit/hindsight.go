package audit

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/selection"
)

// hindsight judges the rules that tie a pod to those on other nodes. It waits
// for the end of the history, and then takes all pods of one rule together.
type hindsight struct {
	*replay
	// identities are in order of appearance, and byLabel has those that ever had a label.
	identities []*identity
	byLabel    map[label][]*identity
	bearers    map[*identity][]*pod
	layouts    map[layoutKey]*layout
}

type label struct{ key, value string }

// rule is a constraint or term of a pod. Rules with the same id mean the same.
type rule struct {
	id string
	// judge gets all pods that have the rule, oldest first.
	judge func(carriers []*pod)
}

func (r *replay) judgeInHindsight() {
	if r.incomplete {
		return
	}
	r.judgeEvictions()

	h := &hindsight{replay: r, layouts: map[layoutKey]*layout{}}
	rules, carriers := h.collectRules()
	if len(rules) > 0 {
		h.indexIdentities()
	}
	for _, rule := range rules {
		rule.judge(carriers[rule.id])
	}
}

func (h *hindsight) collectRules() (distinct []rule, carriers map[string][]*pod) {
	type workload struct {
		*demand
		*identity
	}
	carriers = map[string][]*pod{}
	known := map[workload][]rule{}
	for _, p := range h.podsByAge {
		d := p.demand
		if len(d.spread)+len(d.podAffinity)+len(d.podAntiAffinity) == 0 {
			continue
		}
		rules, found := known[workload{d, p.identity}]
		if !found {
			if len(known) == maxCachedSpecs {
				clear(known)
			}
			rules = slices.Concat(h.spreadRules(d, p.identity), h.affinityRules(d, p.identity), h.antiAffinityRules(d, p.identity))
			known[workload{d, p.identity}] = rules
		}
		for _, rule := range rules {
			pods := carriers[rule.id]
			if len(pods) == 0 {
				distinct = append(distinct, rule)
			}
			carriers[rule.id] = appendOnce(pods, p)
		}
	}
	return distinct, carriers
}

func (h *hindsight) indexIdentities() {
	h.byLabel, h.bearers = map[label][]*identity{}, map[*identity][]*pod{}
	for _, p := range h.podsByAge {
		if h.bearers[p.identity] == nil {
			h.identities = append(h.identities, p.identity)
		}
		h.bearers[p.identity] = append(h.bearers[p.identity], p)
	}
	for _, id := range h.identities {
		for _, set := range id.labelSets() {
			for key, value := range set {
				h.byLabel[label{key, value}] = appendOnce(h.byLabel[label{key, value}], id)
			}
		}
	}
}

// appendOnce appends an element unless it is the last one already.
func appendOnce[T comparable](list []T, element T) []T {
	if len(list) > 0 && list[len(list)-1] == element {
		return list
	}
	return append(list, element)
}

// matching yields every pod of the history that may match all of the queries.
func (h *hindsight) matching(queries ...podQuery) iter.Seq2[*pod, certainty] {
	return func(yield func(*pod, certainty) bool) {
		for _, id := range h.candidates(queries[0]) {
			c := h.matches(id, queries...)
			if c == surelyNot {
				continue
			}
			for _, p := range h.bearers[id] {
				if !yield(p, c) {
					return
				}
			}
		}
	}
}

// candidates narrows the search to the rarest label that the query insists on.
func (h *hindsight) candidates(q podQuery) []*identity {
	fewest := h.identities
	requirements, _ := q.selector.Requirements()
	for _, r := range requirements {
		values := r.ValuesUnsorted()
		if len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			if bearers := h.byLabel[label{r.Key(), values[0]}]; len(bearers) < len(fewest) {
				fewest = bearers
			}
		}
	}
	return fewest
}

// boundUnder returns the pods that a scheduler bound under the filter, and the window of all those decisions.
func boundUnder(f filter, pods []*pod) (bound []*pod, all window) {
	all.from = never
	for _, p := range pods {
		if p.arrived != never && p.obeys(f) {
			bound = append(bound, p)
			all = window{min(all.from, p.window().from), max(all.to, p.arrived)}
		}
	}
	return bound, all
}
