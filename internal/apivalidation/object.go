package apivalidation

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Object validates a node, a pod, an event, a workload or an object of a supporting kind
// that is being created. It finds no fault with any other.
func Object(object runtime.Object) field.ErrorList {
	switch o := object.(type) {
	case *corev1.Pod:
		return Pod(o)
	case *corev1.Node:
		return Node(o)
	case *corev1.Namespace:
		return Namespace(o)
	}
	return validate(func(c *checker) { c.object(object) })
}

func (c *checker) object(object runtime.Object) {
	switch o := object.(type) {
	case *schedulingv1.PriorityClass:
		c.priorityClass(o)
	case *storagev1.StorageClass:
		c.storageClass(o)
	case *storagev1.CSIDriver:
		c.metadata(&o.ObjectMeta, false)
	case *storagev1.CSINode:
		c.csiNode(o)
	case *storagev1.CSIStorageCapacity:
		c.storageCapacity(o)
	case *storagev1.VolumeAttachment:
		c.attachment(o)
	case *corev1.PersistentVolume:
		c.persistentVolume(o)
	case *corev1.PersistentVolumeClaim:
		c.metadata(&o.ObjectMeta, true)
		c.claimSpec(c.root("spec"), &o.Spec)
	case *corev1.Service:
		c.service(o)
	case *corev1.ReplicationController:
		c.replicationController(o)
	case *appsv1.ReplicaSet:
		c.metadata(&o.ObjectMeta, true)
		c.notNegative(c.root("spec").child("minReadySeconds"), &o.Spec.MinReadySeconds)
		c.replicated("deployment", "ReplicaSet", o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *appsv1.StatefulSet:
		c.statefulSet(o)
	case *appsv1.Deployment:
		c.deployment(o)
	case *appsv1.DaemonSet:
		c.daemonSet(o)
	case *batchv1.Job:
		c.job(o)
	case *corev1.Event:
		c.coreEvent(o)
	case *eventsv1.Event:
		c.event(o)
	case *policyv1.PodDisruptionBudget:
		c.budget(o)
	}
}
