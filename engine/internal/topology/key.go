package topology

import (
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// key is an unambiguous encoding, under which pods with equal rules find the same counter.
type key []byte

func (k key) number(n int) key { return binary.AppendVarint(k, int64(n)) }

func (k key) text(s string) key { return append(k.number(len(s)), s...) }

func (k key) flag(set bool) key {
	if set {
		return append(k, 1)
	}
	return append(k, 0)
}

func (k key) texts(list []string) key {
	k = k.number(len(list))
	for _, s := range list {
		k = k.text(s)
	}
	return k
}

func (k key) pairs(pairs map[string]string) key {
	names := make([]string, 0, 8)
	for name := range pairs {
		names = append(names, name)
	}
	slices.Sort(names)
	k = k.number(len(names))
	for _, name := range names {
		k = k.text(name).text(pairs[name])
	}
	return k
}

func (k key) labelSelector(selector *metav1.LabelSelector) key {
	if selector == nil {
		return k.number(-1)
	}
	k = k.number(len(selector.MatchExpressions))
	for _, r := range selector.MatchExpressions {
		k = k.text(r.Key).text(string(r.Operator)).texts(r.Values)
	}
	return k.pairs(selector.MatchLabels)
}

func (k key) podSelector(s *podSelector) key {
	return k.labelSelector(s.labels).texts(s.namespaces).labelSelector(s.namespaceSelector)
}

func (k key) nodeSelector(selector *corev1.NodeSelector) key {
	if selector == nil {
		return k.number(-1)
	}
	k = k.number(len(selector.NodeSelectorTerms))
	for _, term := range selector.NodeSelectorTerms {
		k = k.nodeRequirements(term.MatchExpressions).nodeRequirements(term.MatchFields)
	}
	return k
}

func (k key) nodeRequirements(requirements []corev1.NodeSelectorRequirement) key {
	k = k.number(len(requirements))
	for _, r := range requirements {
		k = k.text(r.Key).text(string(r.Operator)).texts(r.Values)
	}
	return k
}

func (k key) tolerations(tolerations []corev1.Toleration) key {
	k = k.number(len(tolerations))
	for _, t := range tolerations {
		k = k.text(t.Key).text(string(t.Operator)).text(t.Value).text(string(t.Effect))
	}
	return k
}
