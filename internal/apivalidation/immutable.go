package apivalidation

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apimachineryvalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Update validates updated as a replacement for all of old but its status. The
// caller has carried over the metadata that the server owns, the resource version included,
// and has checked that a terminating object gains no finalizer.
func Update(updated, old runtime.Object) field.ErrorList {
	switch o := updated.(type) {
	case *corev1.Pod:
		return podUpdate(o, old.(*corev1.Pod))
	case *eventsv1.Event:
		return validate(func(c *checker) { c.eventUpdate(o, old.(*eventsv1.Event)) })
	}
	return append(Object(updated), validate(func(c *checker) { c.immutableFields(updated, old) })...)
}

// StatusUpdate validates an object of which only the status and the metadata have changed.
func StatusUpdate(updated runtime.Object) field.ErrorList {
	pod, isPod := updated.(*corev1.Pod)
	if !isPod {
		return Object(updated)
	}
	return validate(func(c *checker) {
		c.metadata(&pod.ObjectMeta, true)
		if node := pod.Status.NominatedNodeName; node != "" {
			c.dnsSubdomain(c.root("status").child("nominatedNodeName"), node)
		}
	})
}

func (c *checker) immutableFields(updated, old runtime.Object) {
	spec := c.root("spec")
	switch o := updated.(type) {
	case *schedulingv1.PriorityClass:
		old := old.(*schedulingv1.PriorityClass)
		frozen(c, c.root("value"), o.Value, old.Value, "may not be changed in an update.")
		immutable(c, c.root("preemptionPolicy"), o.PreemptionPolicy, old.PreemptionPolicy)
	case *storagev1.StorageClass:
		old := old.(*storagev1.StorageClass)
		frozen(c, c.root("provisioner"), o.Provisioner, old.Provisioner, "updates to provisioner are forbidden.")
		frozen(c, c.root("reclaimPolicy"), o.ReclaimPolicy, old.ReclaimPolicy, "updates to reclaimPolicy are forbidden.")
		immutable(c, c.root("volumeBindingMode"), o.VolumeBindingMode, old.VolumeBindingMode)
	case *storagev1.CSIStorageCapacity:
		old := old.(*storagev1.CSIStorageCapacity)
		immutable(c, c.root("nodeTopology"), o.NodeTopology, old.NodeTopology)
		immutable(c, c.root("storageClassName"), o.StorageClassName, old.StorageClassName)
	case *storagev1.VolumeAttachment:
		immutable(c, spec, o.Spec, old.(*storagev1.VolumeAttachment).Spec)
	case *corev1.PersistentVolume:
		c.volumeUpdate(spec, &o.Spec, &old.(*corev1.PersistentVolume).Spec)
	case *corev1.PersistentVolumeClaim:
		c.claimUpdate(spec, o, old.(*corev1.PersistentVolumeClaim))
	case *appsv1.ReplicaSet:
		immutable(c, spec.child("selector"), o.Spec.Selector, old.(*appsv1.ReplicaSet).Spec.Selector)
	case *appsv1.Deployment:
		immutable(c, spec.child("selector"), o.Spec.Selector, old.(*appsv1.Deployment).Spec.Selector)
	case *appsv1.DaemonSet:
		immutable(c, spec.child("selector"), o.Spec.Selector, old.(*appsv1.DaemonSet).Spec.Selector)
	case *batchv1.Job:
		c.jobUpdate(spec, o, old.(*batchv1.Job))
	case *appsv1.StatefulSet:
		frozen(c, spec, o.Spec.Selector, old.(*appsv1.StatefulSet).Spec.Selector, "updates to statefulset spec for fields other than "+
			"'replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
	}
}

func (c *checker) volumeUpdate(at path, spec, old *corev1.PersistentVolumeSpec) {
	frozen(c, at.child("persistentvolumesource"), spec.PersistentVolumeSource, old.PersistentVolumeSource, "spec.persistentvolumesource is immutable after creation")
	immutable(c, c.root("volumeMode"), spec.VolumeMode, old.VolumeMode)
	if old.NodeAffinity != nil && !equality.Semantic.DeepEqual(spec.NodeAffinity, old.NodeAffinity) {
		invalid(c, c.root("nodeAffinity"), spec.NodeAffinity, "field is immutable, except for updating from beta label to GA")
	}
}

// claimUpdate lets a claim get its volume and its class once, and a bound one be resized.
func (c *checker) claimUpdate(at path, claim, old *corev1.PersistentVolumeClaim) {
	rest := claim.Spec
	if old.Spec.VolumeName == "" {
		rest.VolumeName = ""
	}
	if old.Spec.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	if old.Status.Phase == corev1.ClaimBound {
		rest.Resources.Requests, rest.VolumeAttributesClassName = old.Spec.Resources.Requests, old.Spec.VolumeAttributesClassName
	}
	frozen(c, at, rest, old.Spec, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
}

// immutable and frozen are the server's two ways of refusing a change.
func immutable[T any](c *checker, at path, value, old T) {
	c.add(apimachineryvalidation.ValidateImmutableField(value, old, at.Path)...)
}

func frozen[T any](c *checker, at path, value, old T, detail string) {
	if !equality.Semantic.DeepEqual(value, old) {
		c.forbidden(at, detail)
	}
}
