package apivalidation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
)

const (
	requiredRules  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredRules = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (c *checker) affinity(at path, affinity *corev1.Affinity) {
	if affinity == nil {
		return
	}
	if rules := affinity.NodeAffinity; rules != nil {
		c.nodeAffinity(at.child("nodeAffinity"), rules)
	}
	if rules := affinity.PodAffinity; rules != nil {
		c.podAffinity(at.child("podAffinity"), rules)
	}
	if rules := affinity.PodAntiAffinity; rules != nil {
		c.podAffinity(at.child("podAntiAffinity"), (*corev1.PodAffinity)(rules))
	}
}

func (c *checker) nodeAffinity(at path, rules *corev1.NodeAffinity) {
	if selector := rules.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		c.nodeSelector(at.child(requiredRules), selector)
	}
	for i, preferred := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
		at := at.child(preferredRules).index(i)
		c.weight(at.child("weight"), preferred.Weight)
		c.nodeTerm(at.child("preference"), preferred.Preference)
	}
}

func (c *checker) nodeSelector(at path, selector *corev1.NodeSelector) {
	terms := at.child("nodeSelectorTerms")
	if len(selector.NodeSelectorTerms) == 0 {
		c.required(terms, "must have at least one node selector term")
	}
	for i, term := range selector.NodeSelectorTerms {
		c.nodeTerm(terms.index(i), term)
		c.nodeTermValues(terms.index(i), term)
	}
}

func (c *checker) weight(at path, weight int32) {
	if weight < 1 || weight > 100 {
		invalid(c, at, weight, "must be in the range 1-100")
	}
}

func (c *checker) nodeTerm(at path, term corev1.NodeSelectorTerm) {
	for i, requirement := range term.MatchExpressions {
		c.nodeLabelRequirement(at.child("matchExpressions").index(i), requirement)
	}
	for i, requirement := range term.MatchFields {
		c.nodeFieldRequirement(at.child("matchFields").index(i), requirement)
	}
}

// nodeTermValues applies to required terms only: a preference may name any value.
func (c *checker) nodeTermValues(at path, term corev1.NodeSelectorTerm) {
	for i, requirement := range term.MatchExpressions {
		for j, value := range requirement.Values {
			c.labelValue(at.child("matchExpressions").index(i).child("values").index(j), value)
		}
	}
}

func (c *checker) nodeLabelRequirement(at path, r corev1.NodeSelectorRequirement) {
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(r.Values) == 0 {
			c.required(at.child("values"), "must be specified when `operator` is 'In' or 'NotIn'")
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(r.Values) > 0 {
			c.forbidden(at.child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		}
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(r.Values) != 1 {
			c.required(at.child("values"), "must be specified single value when `operator` is 'Lt' or 'Gt'")
		}
	default:
		invalid(c, at.child("operator"), r.Operator, "not a valid selector operator")
	}
	c.labelKey(at.child("key"), r.Key)
}

func (c *checker) nodeFieldRequirement(at path, r corev1.NodeSelectorRequirement) {
	if r.Operator != corev1.NodeSelectorOpIn && r.Operator != corev1.NodeSelectorOpNotIn {
		invalid(c, at.child("operator"), r.Operator, "not a valid selector operator")
	} else if len(r.Values) != 1 {
		c.required(at.child("values"), "must be only one value when `operator` is 'In' or 'NotIn' for node field selector")
	}
	if r.Key != metav1.ObjectNameField {
		invalid(c, at.child("key"), r.Key, "not a valid field selector key")
		return
	}
	for i, name := range r.Values {
		c.dnsSubdomain(at.child("values").index(i), name)
	}
}

func (c *checker) podAffinity(at path, rules *corev1.PodAffinity) {
	for i, term := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
		c.podTerm(at.child(requiredRules).index(i), term)
	}
	for i, preferred := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
		at := at.child(preferredRules).index(i)
		c.weight(at.child("weight"), preferred.Weight)
		c.podTerm(at.child("podAffinityTerm"), preferred.PodAffinityTerm)
	}
}

func (c *checker) podTerm(at path, term corev1.PodAffinityTerm) {
	c.labelSelector(at.child("labelSelector"), term.LabelSelector)
	c.labelSelector(at.child("namespaceSelector"), term.NamespaceSelector)
	for _, namespace := range term.Namespaces {
		c.dnsLabel(at.child("namespace"), namespace)
	}
	c.labelKeys(at.child("matchLabelKeys"), term.MatchLabelKeys, term.LabelSelector)
	c.labelKeys(at.child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector)
	c.mergedOnce(at, term.MatchLabelKeys, term.LabelSelector)
	for i, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			invalid(c, at.child("matchLabelKeys").index(i), key, "exists in both matchLabelKeys and mismatchLabelKeys")
		}
	}
	if term.TopologyKey == "" {
		c.required(at.child("topologyKey"), "can not be empty")
	}
	c.labelKey(at.child("topologyKey"), term.TopologyKey)
}

func (c *checker) labelSelector(at path, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	c.labels(at.child("matchLabels"), selector.MatchLabels)
	for i, requirement := range selector.MatchExpressions {
		at := at.child("matchExpressions").index(i)
		c.add(metavalidation.ValidateLabelSelectorRequirement(requirement, metavalidation.LabelSelectorValidationOptions{}, at.Path)...)
	}
}

func (c *checker) labelKeys(at path, keys []string, selector *metav1.LabelSelector) {
	if len(keys) > 0 && selector == nil {
		c.forbidden(at, "must not be specified when labelSelector is not set")
		return
	}
	for i, key := range keys {
		c.labelKey(at.index(i), key)
	}
}

// mergedOnce allows for the one use of each key that defaulting adds to the selector.
func (c *checker) mergedOnce(at path, keys []string, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	for i, key := range keys {
		uses := 0
		if _, used := selector.MatchLabels[key]; used {
			uses++
		}
		for _, requirement := range selector.MatchExpressions {
			if requirement.Key == key {
				uses++
			}
		}
		if uses > 1 {
			invalid(c, at.index(i), key, "exists in both matchLabelKeys and labelSelector")
		}
	}
}
