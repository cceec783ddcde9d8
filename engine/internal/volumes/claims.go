// Package volumes holds the plugins that judge a pod by its volumes.
package volumes

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// What the scheduler, the volume controller and provisioners tell each other.
const (
	bindCompletedAnnotation     = "pv.kubernetes.io/bind-completed"
	boundByControllerAnnotation = "pv.kubernetes.io/bound-by-controller"
	selectedNodeAnnotation      = "volume.kubernetes.io/selected-node"
	noProvisioner               = "kubernetes.io/no-provisioner"
)

// storage is the cluster with the tables that every plugin here reads.
type storage struct {
	cluster *cluster.Cluster
	claims  *cluster.Table[*corev1.PersistentVolumeClaim]
	volumes *cluster.Table[*corev1.PersistentVolume]
	classes *cluster.Table[*storagev1.StorageClass]
}

func storageOf(c *cluster.Cluster) storage {
	return storage{
		cluster: c,
		claims:  cluster.TableOf[*corev1.PersistentVolumeClaim](c),
		volumes: cluster.TableOf[*corev1.PersistentVolume](c),
		classes: cluster.TableOf[*storagev1.StorageClass](c),
	}
}

// claimName returns the claim that a pod's volume names or stands for, or "".
func claimName(pod string, volume *corev1.Volume) string {
	switch {
	case volume.PersistentVolumeClaim != nil:
		return volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		return pod + "-" + volume.Name
	}
	return ""
}

// checkOwner keeps a pod's ephemeral volume from using a stranger's claim of the same name.
func checkOwner(claim *corev1.PersistentVolumeClaim, pod string, uid types.UID) error {
	for _, owner := range claim.OwnerReferences {
		if owner.Controller != nil && *owner.Controller && owner.UID == uid {
			return nil
		}
	}
	return fmt.Errorf("PVC %s/%s was not created for pod %s/%s (pod is not owner)", claim.Namespace, claim.Name, claim.Namespace, pod)
}

func keyOf(claim *corev1.PersistentVolumeClaim) types.NamespacedName {
	return types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
}

func keyOfRef(ref *corev1.ObjectReference) types.NamespacedName {
	return types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
}

func classOfClaim(claim *corev1.PersistentVolumeClaim) string {
	if class, ok := claim.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		return class
	}
	return ptr.Deref(claim.Spec.StorageClassName, "")
}

func classOfVolume(volume *corev1.PersistentVolume) string {
	if class, ok := volume.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		return class
	}
	return volume.Spec.StorageClassName
}

func isBound(claim *corev1.PersistentVolumeClaim) bool {
	_, completed := claim.Annotations[bindCompletedAnnotation]
	return completed && claim.Spec.VolumeName != ""
}

// isFor reports whether the volume is set aside for the claim.
func isFor(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	ref := volume.Spec.ClaimRef
	return ref != nil && keyOfRef(ref) == keyOf(claim) && (ref.UID == "" || ref.UID == claim.UID)
}

func waitsForConsumer(class *storagev1.StorageClass) bool {
	return ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

func notFound(resource, name string) string { return fmt.Sprintf("%s %q not found", resource, name) }

func rejectAll(batch *engine.Batch, status *engine.Status) {
	for i := range batch.Nodes {
		batch.Reject(i, status)
	}
}

func usesClaim(pod *cluster.Pod, claim types.NamespacedName) bool {
	return pod.Namespace == claim.Namespace &&
		slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return claimName(pod.Name, &v) == claim.Name })
}

// usesVolume reports whether one of the pod's claims names the volume.
func (s storage) usesVolume(pod *cluster.Pod, volume string) bool {
	return slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		claim, ok := s.claims.Get(pod.Namespace, claimName(pod.Name, &v))
		return ok && claim.Spec.VolumeName == volume
	})
}

func bringsNewLabels(event engine.Event) bool {
	return event.OldNode == nil || !maps.Equal(event.OldNode.Labels, event.Node.Labels)
}
