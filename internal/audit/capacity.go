package audit

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const overCapacity kind = "over capacity"

// capacityObjection looks for an order of decisions in which the pod fitted.
//
// Of the pods that share a node, the one decided last was weighed against all
// the others, committed or not. That need not be the one committed last. So
// pods that could have been last are taken off one by one, until the pod in
// question fits or none is left. Taking one off never stops another from
// fitting, so the choice among them does not matter.
func capacityObjection(b binding) string {
	n := b.pod.node
	if shortage(b.pod.demand.weighed, n.used, b.state.allocatable) == "" {
		return ""
	}
	used, rivals := maps.Clone(n.used), slices.Clone(arrivedAfter(n.scheduled, b.pod.window().from))
	for {
		seen := visibleTo(b.pod, used)
		short := shortage(b.pod.demand.weighed, seen, b.state.allocatable)
		if short == "" {
			return ""
		}
		last := slices.IndexFunc(rivals, func(rival *pod) bool { return fitsLast(rival, used, b.pod) })
		if last < 0 {
			return fmt.Sprintf("%v of its %v %s is taken and the pod asks for %v",
				seen.quantity(short), b.state.allocatable.quantity(short), short, b.pod.demand.requests.quantity(short))
		}
		used.subtract(rivals[last].demand.requests)
		rivals = slices.Delete(rivals, last, last+1)
	}
}

// fitsLast says whether rival, which is part of used, had room after the rest of used and the newcomer.
func fitsLast(rival *pod, used amounts, newcomer *pod) bool {
	others := visibleTo(rival, used)
	others.subtract(rival.demand.requests)
	others.add(newcomer.demand.requests)
	for state := range rival.node.states.existing(rival.window()) {
		if shortage(rival.demand.weighed, others, state.allocatable) == "" {
			return true
		}
	}
	return false
}

// visibleTo returns used without the pods that skipped the scheduler after p
// was created: it may have decided on p before it heard of them.
func visibleTo(p *pod, used amounts) amounts {
	visible := maps.Clone(used)
	for _, unseen := range arrivedAfter(p.node.direct, p.window().from) {
		visible.subtract(unseen.demand.requests)
	}
	return visible
}

func arrivedAfter(pods []*pod, version uint64) []*pod {
	first := len(pods)
	for first > 0 && pods[first-1].arrived > version {
		first--
	}
	return pods[first:]
}

// shortage returns the first resource by name of which too little is left, or nothing.
func shortage(requests, used, allocatable amounts) (short corev1.ResourceName) {
	for name, amount := range requests {
		if amount > allocatable[name]-used[name] && (short == "" || name < short) {
			short = name
		}
	}
	return short
}
