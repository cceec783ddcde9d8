package apivalidation

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const immutableSpec = "pod updates may not change fields other than `spec.containers[*].image`," +
	"`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`," +
	"`spec.tolerations` (only additions to existing tolerations)," +
	"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"

func podUpdate(newPod, oldPod *corev1.Pod) field.ErrorList {
	c := &checker{withPaths: true}
	c.pod(newPod)
	c.specUpdate(c.root("spec"), &newPod.Spec, &oldPod.Spec)
	return c.errs
}

func (c *checker) specUpdate(at path, spec, old *corev1.PodSpec) {
	const resized = "pod updates may not add or remove containers"
	if len(spec.Containers) != len(old.Containers) {
		c.forbidden(at.child("containers"), resized)
		return
	}
	if len(spec.InitContainers) != len(old.InitContainers) {
		c.forbidden(at.child("initContainers"), resized)
		return
	}
	c.deadlineUpdate(at.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds)
	c.tolerationsUpdate(at.child("tolerations"), spec.Tolerations, old.Tolerations)
	for i, gate := range spec.SchedulingGates {
		if !slices.Contains(old.SchedulingGates, gate) {
			c.forbidden(at.child("schedulingGates").index(i).child("name"),
				fmt.Sprintf("only deletion is allowed, but found new scheduling gate '%s'", gate.Name))
		}
	}

	rest := withMutableFieldsOf(old, spec)
	if len(old.SchedulingGates) > 0 {
		c.gatedUpdate(at, spec, old)
		rest.NodeSelector, rest.Affinity = old.NodeSelector, withNodeAffinityOf(old.Affinity, spec.Affinity)
	}
	if !equality.Semantic.DeepEqual(rest, old) {
		c.forbidden(at, immutableSpec)
	}
}

// withMutableFieldsOf returns spec with every change that any pod may make undone.
func withMutableFieldsOf(old, spec *corev1.PodSpec) *corev1.PodSpec {
	rest := spec.DeepCopy()
	for i := range rest.Containers {
		rest.Containers[i].Image = old.Containers[i].Image
	}
	for i := range rest.InitContainers {
		rest.InitContainers[i].Image = old.InitContainers[i].Image
	}
	rest.ActiveDeadlineSeconds = old.ActiveDeadlineSeconds
	rest.Tolerations = old.Tolerations
	rest.SchedulingGates = old.SchedulingGates
	return rest
}

// withNodeAffinityOf returns affinity with any change to its node affinity undone.
func withNodeAffinityOf(old, affinity *corev1.Affinity) *corev1.Affinity {
	var rest corev1.Affinity
	if affinity != nil {
		rest.PodAffinity, rest.PodAntiAffinity = affinity.PodAffinity, affinity.PodAntiAffinity
	}
	if old != nil {
		rest.NodeAffinity = old.NodeAffinity
	} else if rest == (corev1.Affinity{}) {
		return nil
	}
	return &rest
}

func (c *checker) deadlineUpdate(at path, deadline, old *int64) {
	switch {
	case old == nil:
	case deadline == nil:
		invalid(c, at, deadline, "must not update from a positive integer to nil value")
	case *deadline > *old:
		invalid(c, at, *deadline, "must be less than or equal to previous value")
	}
}

func (c *checker) tolerationsUpdate(at path, tolerations, old []corev1.Toleration) {
	for _, kept := range old {
		if !slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&kept) }) {
			c.forbidden(at, "existing toleration can not be modified except its tolerationSeconds")
			return
		}
	}
}

// gatedUpdate lets a gated pod narrow its choice of nodes, but not widen it.
func (c *checker) gatedUpdate(at path, spec, old *corev1.PodSpec) {
	for key, value := range old.NodeSelector {
		if now, kept := spec.NodeSelector[key]; !kept || now != value {
			invalid(c, at.child("nodeSelector"), spec.NodeSelector, "only additions to spec.nodeSelector are allowed (no mutations or deletions)")
			break
		}
	}
	terms, oldTerms := requiredNodeTerms(spec), requiredNodeTerms(old)
	at = at.child("affinity").child("nodeAffinity").child(requiredRules).child("nodeSelectorTerms")
	if len(oldTerms) > 0 && len(terms) != len(oldTerms) {
		invalid(c, at, terms, "no additions/deletions to non-empty NodeSelectorTerms list are allowed")
		return
	}
	for i, oldTerm := range oldTerms {
		if !extends(terms[i].MatchExpressions, oldTerm.MatchExpressions) || !extends(terms[i].MatchFields, oldTerm.MatchFields) {
			invalid(c, at.index(i), terms[i], "only additions are allowed (no mutations or deletions)")
		}
	}
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	if selector := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		return selector.NodeSelectorTerms
	}
	return nil
}

func extends(requirements, old []corev1.NodeSelectorRequirement) bool {
	return len(requirements) >= len(old) && equality.Semantic.DeepEqual(requirements[:len(old)], old)
}
