package audit

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

const (
	unmatchedSelector kind = "unmatched node selector"
	unmatchedAffinity kind = "unmatched node affinity"
)

func selectorObjection(b binding) string {
	if !b.pod.demand.selects(b.state) {
		return fmt.Sprintf("its labels do not match %v", labels.Set(b.pod.demand.nodeSelector))
	}
	return ""
}

func affinityObjection(b binding) string {
	if !admits(b.pod.demand.nodeAffinity, b.pod.node.name, b.state) {
		return "it matches none of the required terms"
	}
	return ""
}

func (d *demand) selects(state *nodeState) bool {
	for key, wanted := range d.nodeSelector {
		if value, labelled := state.labels[key]; !labelled || value != wanted {
			return false
		}
	}
	return true
}

// admits says whether a node matches the required terms, if there are any.
func admits(required *nodeaffinity.LazyErrorNodeSelector, name string, state *nodeState) bool {
	if required == nil {
		return true
	}
	// A term that does not parse matches nothing, for a scheduler too.
	matches, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: state.labels}})
	return matches
}
