package apivalidation

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const notPositive = "must be greater than zero"

func (c *checker) spreadConstraints(list path, constraints []corev1.TopologySpreadConstraint) {
	for i, spread := range constraints {
		c.spreadConstraint(list.index(i), spread)
		repeats := func(other corev1.TopologySpreadConstraint) bool {
			return other.TopologyKey == spread.TopologyKey && other.WhenUnsatisfiable == spread.WhenUnsatisfiable
		}
		if slices.ContainsFunc(constraints[i+1:], repeats) {
			at := list.index(i).child("{topologyKey, whenUnsatisfiable}")
			c.add(field.Duplicate(at.Path, fmt.Sprintf("{%v, %v}", spread.TopologyKey, spread.WhenUnsatisfiable)))
		}
	}
}

func (c *checker) spreadConstraint(at path, spread corev1.TopologySpreadConstraint) {
	if spread.MaxSkew <= 0 {
		invalid(c, at.child("maxSkew"), spread.MaxSkew, notPositive)
	}
	if spread.TopologyKey == "" {
		c.required(at.child("topologyKey"), "can not be empty")
	}
	oneOf(c, at.child("whenUnsatisfiable"), spread.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
	if domains := spread.MinDomains; domains != nil {
		if *domains <= 0 {
			invalid(c, at.child("minDomains"), *domains, notPositive)
		}
		if spread.WhenUnsatisfiable != corev1.DoNotSchedule {
			invalid(c, at.child("minDomains"), *domains,
				fmt.Sprintf("can only use minDomains if whenUnsatisfiable=%s, not %s", corev1.DoNotSchedule, spread.WhenUnsatisfiable))
		}
	}
	c.inclusionPolicy(at.child("nodeAffinityPolicy"), spread.NodeAffinityPolicy)
	c.inclusionPolicy(at.child("nodeTaintsPolicy"), spread.NodeTaintsPolicy)
	c.labelKeys(at.child("matchLabelKeys"), spread.MatchLabelKeys, spread.LabelSelector)
	c.mergedOnce(at, spread.MatchLabelKeys, spread.LabelSelector)
	c.labelSelector(at.child("labelSelector"), spread.LabelSelector)
}

func (c *checker) inclusionPolicy(at path, policy *corev1.NodeInclusionPolicy) {
	if policy != nil {
		oneOf(c, at, *policy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
	}
}
