package apivalidation

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apimachineryvalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Namespace validates a namespace.
func Namespace(namespace *corev1.Namespace) field.ErrorList {
	return validate(func(c *checker) {
		c.namedMetadata(&namespace.ObjectMeta, false, apimachineryvalidation.ValidateNamespaceName)
		for _, finalizer := range namespace.Spec.Finalizers {
			c.labelKey(c.root("spec").child("finalizers"), string(finalizer))
		}
	})
}

// Node validates a node. As in kube-apiserver, errors place its taints under metadata.
func Node(node *corev1.Node) field.ErrorList {
	return validate(func(c *checker) {
		c.metadata(&node.ObjectMeta, false)
		c.taints(c.root("metadata").child("taints"), node.Spec.Taints)
		for name, amount := range node.Status.Capacity {
			c.amount(c.root("status").child("capacity").child(string(name)), name, amount)
		}
		for name, amount := range node.Status.Allocatable {
			c.amount(c.root("status").child("allocatable").child(string(name)), name, amount)
		}
	})
}

func (c *checker) taints(list path, taints []corev1.Taint) {
	for i, taint := range taints {
		at := list.index(i)
		c.labelKey(at.child("key"), taint.Key)
		if !isLabelValue(taint.Value) {
			invalid(c, at.child("value"), taint.Value, strings.Join(content.IsLabelValue(taint.Value), ";"))
		}
		if taint.Effect == "" {
			c.required(at.child("effect"), "")
		} else {
			c.taintEffect(at.child("effect"), taint.Effect)
		}
		if slices.ContainsFunc(taints[:i], func(earlier corev1.Taint) bool { return earlier.MatchTaint(&taint) }) {
			duplicate := field.Duplicate(at.Path, taint)
			duplicate.Detail = "taints must be unique by key and effect pair"
			c.add(duplicate)
		}
	}
}

func (c *checker) taintEffect(at path, effect corev1.TaintEffect) {
	oneOf(c, at, effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
}
