// Package nodeselector matches nodes against selectors compiled to the cluster's interned labels.
// What it compiles is valid until a node changes.
package nodeselector

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Term is a conjunction of requirements.
type Term struct {
	labels []labelRequirement
	names  []nameRequirement
	never  bool // empty or malformed
}

type labelRequirement struct {
	label    *cluster.Label
	operator corev1.NodeSelectorOperator
	values   []cluster.ValueID // for In and NotIn
	bound    int64             // for Gt and Lt
}

type nameRequirement struct {
	node  cluster.NodeID
	equal bool
}

func compileLabels(c *cluster.Cluster, selector map[string]string) Term {
	var term Term
	for key, value := range selector {
		term.addLabel(c, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}})
	}
	return term
}

// CompileTerm compiles a term. An empty or malformed one matches nothing.
func CompileTerm(c *cluster.Cluster, source corev1.NodeSelectorTerm) Term {
	term := Term{never: len(source.MatchExpressions)+len(source.MatchFields) == 0}
	for _, requirement := range source.MatchExpressions {
		term.addLabel(c, requirement)
	}
	for _, requirement := range source.MatchFields {
		term.addField(c, requirement)
	}
	return term
}

func (t *Term) addLabel(c *cluster.Cluster, source corev1.NodeSelectorRequirement) {
	r := labelRequirement{label: c.Label(source.Key), operator: source.Operator}
	valid := false
	switch source.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		valid = len(source.Values) > 0
		for _, text := range source.Values {
			if value, ok := r.label.Lookup(text); ok {
				r.values = append(r.values, value)
			}
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		valid = len(source.Values) == 0
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(source.Values) == 1 {
			bound, err := strconv.ParseInt(source.Values[0], 10, 64)
			r.bound, valid = bound, err == nil
		}
	}
	t.labels, t.never = append(t.labels, r), t.never || !valid
}

func (t *Term) addField(c *cluster.Cluster, source corev1.NodeSelectorRequirement) {
	equal := source.Operator == corev1.NodeSelectorOpIn
	if source.Key != metav1.ObjectNameField || len(source.Values) != 1 || !equal && source.Operator != corev1.NodeSelectorOpNotIn {
		t.never = true
		return
	}
	node, _ := c.Lookup(source.Values[0])
	t.names = append(t.names, nameRequirement{node, equal})
}

// Matches reports whether the node meets every requirement.
func (t *Term) Matches(node cluster.NodeID) bool {
	for i := range t.labels {
		if !t.labels[i].matches(node) {
			return false
		}
	}
	for _, name := range t.names {
		if (node == name.node) != name.equal {
			return false
		}
	}
	return !t.never
}

func (r *labelRequirement) matches(node cluster.NodeID) bool {
	value := r.label.Values[node]
	switch r.operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.values, value)
	case corev1.NodeSelectorOpExists:
		return value != cluster.NoValue
	case corev1.NodeSelectorOpDoesNotExist:
		return value == cluster.NoValue
	case corev1.NodeSelectorOpGt:
		number, ok := r.label.Number(value)
		return ok && number > r.bound
	default:
		number, ok := r.label.Number(value)
		return ok && number < r.bound
	}
}
