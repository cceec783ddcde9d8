package topology

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// heldTerm counts, per domain, the placed pods that hold one term.
type heldTerm struct {
	tally
	selector podSelector
	label    *cluster.Label
	// weight is what each holder adds to the score of a pod that it selects.
	weight int64

	key    string
	index  *selectorIndex[*heldTerm]
	shapes int // that hold it
}

// heldTerms follows the terms of the placed pods, and keeps each for as long as one of them holds it.
type heldTerms struct {
	cluster    *cluster.Cluster
	namespaces namespaceTable
	hardWeight int64

	bans, preferences selectorIndex[*heldTerm]
	byKey             map[string]*heldTerm
	byShape           map[*cluster.Shape]*holding
	key               key
}

type holding struct {
	terms []*heldTerm
	pods  int
}

func newHeldTerms(c *cluster.Cluster, hardWeight int64) *heldTerms {
	h := &heldTerms{
		cluster:     c,
		namespaces:  cluster.TableOf[*corev1.Namespace](c),
		hardWeight:  hardWeight,
		bans:        newSelectorIndex[*heldTerm](),
		preferences: newSelectorIndex[*heldTerm](),
		byKey:       map[string]*heldTerm{},
		byShape:     map[*cluster.Shape]*holding{},
	}
	c.Observe(h)
	return h
}

// selecting appends the terms of an index that select the pod and have a holder in some domain.
func (h *heldTerms) selecting(list []*heldTerm, index *selectorIndex[*heldTerm], pod *cluster.Pod) []*heldTerm {
	for term := range index.candidates(pod.Shape) {
		if term.occupied > 0 && term.selector.selects(pod.Shape, h.namespaces) {
			list = append(list, term)
		}
	}
	return list
}

func heldSelector(term *corev1.PodAffinityTerm, holder *cluster.Shape) podSelector {
	s := termSelector(term, holder.Namespace)
	s.held = true
	return s
}

func (h *heldTerms) PodPlaced(pod *cluster.Pod) {
	if !hasTerms(pod.Shape) {
		return
	}
	held := h.byShape[pod.Shape]
	if held == nil {
		held = &holding{terms: h.acquireAll(pod.Shape)}
		h.byShape[pod.Shape] = held
	}
	held.pods++
	held.count(pod.Node, +1)
}

func (h *heldTerms) PodRemoved(pod *cluster.Pod) {
	if !hasTerms(pod.Shape) {
		return
	}
	held := h.byShape[pod.Shape]
	held.count(pod.Node, -1)
	if held.pods--; held.pods > 0 {
		return
	}
	delete(h.byShape, pod.Shape)
	for _, term := range held.terms {
		if term.shapes--; term.shapes == 0 {
			delete(h.byKey, term.key)
			term.index.remove(term)
		}
	}
}

func (h *heldTerms) NodeJoined(node cluster.NodeID)  { h.countNode(node, +1) }
func (h *heldTerms) NodeLeaving(node cluster.NodeID) { h.countNode(node, -1) }

func (h *heldTerms) countNode(node cluster.NodeID, delta int32) {
	for _, pod := range h.cluster.Pods(node) {
		if hasTerms(pod.Shape) {
			h.byShape[pod.Shape].count(node, delta)
		}
	}
}

func (h *holding) count(node cluster.NodeID, delta int32) {
	for _, term := range h.terms {
		if value := term.label.Values[node]; value != cluster.NoValue {
			term.add(value, delta)
		}
	}
}

func (h *heldTerms) acquireAll(holder *cluster.Shape) (terms []*heldTerm) {
	for _, term := range requiredAntiAffinity(holder) {
		terms = append(terms, h.acquire(&h.bans, holder, &term, 0))
	}
	if h.hardWeight > 0 {
		for _, term := range requiredAffinity(holder) {
			terms = append(terms, h.acquire(&h.preferences, holder, &term, h.hardWeight))
		}
	}
	for term, weight := range preferredTerms(holder) {
		terms = append(terms, h.acquire(&h.preferences, holder, term, weight))
	}
	return terms
}

func (h *heldTerms) acquire(index *selectorIndex[*heldTerm], holder *cluster.Shape, source *corev1.PodAffinityTerm, weight int64) *heldTerm {
	selector := heldSelector(source, holder)
	h.key = h.key[:0].flag(index == &h.bans).number(int(weight)).text(source.TopologyKey).podSelector(&selector)
	term := h.byKey[string(h.key)]
	if term == nil {
		term = &heldTerm{selector: selector, label: h.cluster.Label(source.TopologyKey), weight: weight, key: string(h.key), index: index}
		h.byKey[term.key] = term
		index.add(term, selection{selector})
	}
	term.shapes++
	return term
}
