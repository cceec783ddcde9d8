// Package apidefaults fills in objects as kube-apiserver 1.34 does before it
// validates them. Every function works in place, and changes nothing when run again.
package apidefaults

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Node defaults a node. It does not add the not-ready taint.
func Node(node *corev1.Node) {
	roundUp(node.Status.Capacity)
	roundUp(node.Status.Allocatable)
	if node.Status.Allocatable == nil {
		node.Status.Allocatable = node.Status.Capacity.DeepCopy()
	}
}

// Namespace defaults a namespace.
func Namespace(namespace *corev1.Namespace) {
	fill(&namespace.Status.Phase, corev1.NamespaceActive)
	if namespace.Name == "" {
		return
	}
	if namespace.Labels == nil {
		namespace.Labels = map[string]string{}
	}
	namespace.Labels[corev1.LabelMetadataName] = namespace.Name
}

// roundUp rounds to thousandths, the finest amount that the API keeps.
func roundUp(resources corev1.ResourceList) {
	for name, amount := range resources {
		if exact := amount.RoundUp(resource.Milli); !exact {
			resources[name] = amount
		}
	}
}

func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

func fillPointer[T any](field **T, value T) {
	if *field == nil {
		*field = new(value)
	}
}
