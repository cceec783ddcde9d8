package nodeselector

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Required matches the nodes that a set of labels and a node selector both allow.
type Required struct {
	labels   Term
	hasTerms bool
	terms    []Term // alternatives
}

// Compile compiles labels, such as spec.nodeSelector, and selector. Either may be nil, and then allows every node.
func Compile(c *cluster.Cluster, labels map[string]string, selector *corev1.NodeSelector) Required {
	required := Required{labels: compileLabels(c, labels), hasTerms: selector != nil}
	if selector != nil {
		for _, term := range selector.NodeSelectorTerms {
			required.terms = append(required.terms, CompileTerm(c, term))
		}
	}
	return required
}

// Matches reports whether the node has the labels and meets one of the selector's terms.
func (r *Required) Matches(node cluster.NodeID) bool {
	if !r.labels.Matches(node) {
		return false
	}
	for i := range r.terms {
		if r.terms[i].Matches(node) {
			return true
		}
	}
	return !r.hasTerms
}
