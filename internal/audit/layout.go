package audit

import "slices"

const missingTopology kind = "missing topology label"

// layout is how the nodes fell into topology domains during a window.
type layout struct {
	// places has the nodes that were ever in a domain.
	places map[*node]place
	// lasting has every domain, and says whether a node was in it throughout.
	lasting      map[string]bool
	lastingCount int
	// shrinks says that a node left a domain.
	shrinks bool
}

type place struct {
	domains []string
	// steady says that the node was in its one domain throughout.
	steady bool
}

// layoutKey knows a window by the node changes before its ends, so that many windows share a layout.
type layoutKey struct {
	id       string
	from, to int
}

// maxCachedLayouts bounds the cache where every workload picks other nodes.
const maxCachedLayouts = 64

// domainFunc returns the domain of a node, if it is in one.
type domainFunc func(*node, *nodeState) (string, bool)

// layout takes the same id to mean the same domainOf.
func (h *hindsight) layout(id string, w window, domainOf domainFunc) *layout {
	key := layoutKey{id, h.nodeChanges.upTo(w.from), h.nodeChanges.upTo(w.to)}
	if l := h.layouts[key]; l != nil {
		return l
	}
	if len(h.layouts) == maxCachedLayouts {
		clear(h.layouts)
	}
	l := &layout{places: map[*node]place{}, lasting: map[string]bool{}}
	for _, n := range h.nodes {
		l.add(n, w, domainOf)
	}
	h.layouts[key] = l
	return l
}

func (h *hindsight) layoutByLabel(key string, w window) *layout {
	return h.layout(key, w, func(_ *node, state *nodeState) (string, bool) {
		value, labelled := state.labels[key]
		return value, labelled
	})
}

func (l *layout) add(n *node, w window, domainOf domainFunc) {
	var domains []string
	wasOutside := false
	for state := range n.states.during(w) {
		domain, inside := "", false
		if state != nil {
			domain, inside = domainOf(n, state)
		}
		if inside && !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
		// States come newest first.
		l.shrinks = l.shrinks || inside && wasOutside || len(domains) > 1
		wasOutside = wasOutside || !inside
	}
	if len(domains) == 0 {
		return
	}
	steady := len(domains) == 1 && !wasOutside
	l.places[n] = place{domains, steady}
	for _, domain := range domains {
		if steady && !l.lasting[domain] {
			l.lastingCount++
		}
		l.lasting[domain] = l.lasting[domain] || steady
	}
}

func missingLabel(state *nodeState, key string) string {
	if _, labelled := state.labels[key]; !labelled {
		return "it has no label " + key
	}
	return ""
}
