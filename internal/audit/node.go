package audit

import (
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
)

// node is everything that has happened under one name. Pods stay on it when
// the Node object is deleted, as they do in a scheduler's cache.
type node struct {
	name string
	// states are oldest first.
	states []*nodeState
	// used sums the requests of all pods that take room here.
	used amounts
	// scheduled are those of them that were rightly bound, and direct those
	// that came without a binding. Both are in order of arrival.
	scheduled, direct []*pod
}

// nodeState is what a scheduler may weigh of a Node, from one version until the next state.
type nodeState struct {
	since       uint64
	deleted     bool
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

func (n *node) apply(change journal.Change) error {
	var object corev1.Node
	if err := object.Unmarshal(change.Object); err != nil {
		return err
	}
	state := &nodeState{
		since:       change.Version,
		deleted:     change.Op == journal.Deleted,
		cordoned:    object.Spec.Unschedulable,
		labels:      object.Labels,
		taints:      object.Spec.Taints,
		allocatable: amountsOf(object.Status.Allocatable),
	}
	// Heartbeats would otherwise pile up.
	if len(n.states) == 0 || !state.equal(n.states[len(n.states)-1]) {
		n.states = append(n.states, state)
	}
	return nil
}

func (s *nodeState) equal(other *nodeState) bool {
	sameTaint := func(a, b corev1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value }
	return s.deleted == other.deleted && s.cordoned == other.cordoned && maps.Equal(s.labels, other.labels) &&
		slices.EqualFunc(s.taints, other.taints, sameTaint) && maps.Equal(s.allocatable, other.allocatable)
}

// statesWhilePending yields the states in which the node existed between a
// pod's creation and its arrival, newest first.
func (n *node) statesWhilePending(p *pod) iter.Seq[*nodeState] {
	return func(yield func(*nodeState) bool) {
		for _, state := range slices.Backward(n.states) {
			if state.since < p.arrived && !state.deleted && !yield(state) || state.since < p.created {
				return
			}
		}
	}
}

func (n *node) release(p *pod) {
	n.used.subtract(p.demand.requests)
	isLeaving := func(other *pod) bool { return other == p }
	n.scheduled, n.direct = slices.DeleteFunc(n.scheduled, isLeaving), slices.DeleteFunc(n.direct, isLeaving)
}
