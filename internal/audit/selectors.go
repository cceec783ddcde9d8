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
	selector := b.pod.demand.nodeSelector
	for key, wanted := range selector {
		if value, labelled := b.state.labels[key]; !labelled || value != wanted {
			return fmt.Sprintf("its labels do not match %v", labels.Set(selector))
		}
	}
	return ""
}

func affinityObjection(b binding) string {
	required := b.pod.demand.nodeAffinity
	if required == nil {
		return ""
	}
	// A term that does not parse matches nothing, for a scheduler too.
	if matches, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: b.pod.node.name, Labels: b.state.labels}}); !matches {
		return "it matches none of the required terms"
	}
	return ""
}

func requiredNodeAffinity(affinity *corev1.Affinity) *nodeaffinity.LazyErrorNodeSelector {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return nodeaffinity.NewLazyErrorNodeSelector(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
}
