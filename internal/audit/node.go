package audit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
)

// node is everything that has happened under one name. Pods stay on it when
// the Node object is deleted, as they do in a scheduler's cache.
type node struct {
	name   string
	states timeline[nodeState]
	// used sums the requests of all pods that take room here.
	used amounts
	// scheduled are those of them that were rightly bound, and direct those
	// that came without a binding. Both are in order of arrival.
	scheduled, direct []*pod
}

// nodeState is what a scheduler may weigh of a Node.
type nodeState struct {
	cordoned    bool
	labels      map[string]string
	taints      []corev1.Taint
	allocatable amounts
}

func (r *replay) node(name string) *node {
	n := r.nodes[name]
	if n == nil {
		n = &node{name: name, used: amounts{}}
		r.nodes[name] = n
	}
	return n
}

func (n *node) nameOrEmpty() string {
	if n == nil {
		return ""
	}
	return n.name
}

func (r *replay) applyToNode(change journal.Change) error {
	state, err := decodeState(change, func(object *corev1.Node) *nodeState {
		return &nodeState{
			cordoned:    object.Spec.Unschedulable,
			labels:      object.Labels,
			taints:      object.Spec.Taints,
			allocatable: amountsOf(object.Status.Allocatable),
		}
	})
	if err != nil {
		return err
	}
	_, _, name := change.Key.Split()
	n := r.node(name)
	// Heartbeats would otherwise pile up.
	if latest := n.states.latest(); state == nil || latest == nil || !state.equal(latest) {
		n.states.set(change.Version, state)
		r.nodeChanges.add(change.Version)
		r.news.add(change.Version)
	}
	return nil
}

func (s *nodeState) equal(other *nodeState) bool {
	sameTaint := func(a, b corev1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value }
	return s.cordoned == other.cordoned && maps.Equal(s.labels, other.labels) &&
		slices.EqualFunc(s.taints, other.taints, sameTaint) && maps.Equal(s.allocatable, other.allocatable)
}

func (n *node) release(p *pod) {
	n.used.subtract(p.demand.requests)
	isLeaving := func(other *pod) bool { return other == p }
	n.scheduled, n.direct = slices.DeleteFunc(n.scheduled, isLeaving), slices.DeleteFunc(n.direct, isLeaving)
}
