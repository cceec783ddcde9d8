// Package apidefaults fills in objects as kube-apiserver 1.34 does before it
// validates them. Every function works in place, and changes nothing when run again.
package apidefaults

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object defaults a node, a pod, a workload or an object of a supporting kind, and leaves any other as it is.
func Object(object runtime.Object) {
	switch o := object.(type) {
	case *corev1.Pod:
		Pod(o)
	case *corev1.Node:
		Node(o)
	case *corev1.Namespace:
		namespace(o)
	case *schedulingv1.PriorityClass:
		fillPointer(&o.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *storagev1.StorageClass:
		storageClass(o)
	case *storagev1.CSIDriver:
		csiDriver(&o.Spec)
	case *corev1.PersistentVolume:
		persistentVolume(o)
	case *corev1.PersistentVolumeClaim:
		claim(o)
	case *corev1.Service:
		service(&o.Spec)
	case *corev1.ReplicationController:
		replicationController(o)
	case *appsv1.ReplicaSet:
		fillPointer(&o.Spec.Replicas, 1)
		podSpec(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		statefulSet(&o.Spec)
	case *appsv1.Deployment:
		deployment(&o.Spec)
	case *appsv1.DaemonSet:
		daemonSet(&o.Spec)
	case *batchv1.Job:
		job(o)
	}
}

// Node defaults a node. It does not add the not-ready taint.
func Node(node *corev1.Node) {
	roundUp(node.Status.Capacity)
	roundUp(node.Status.Allocatable)
	if node.Status.Allocatable == nil {
		node.Status.Allocatable = node.Status.Capacity.DeepCopy()
	}
}

func namespace(namespace *corev1.Namespace) {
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
