package volumes

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
)

func (v *volumes) planClaim(key keyspace.ObjectKey) ([]registry.Write, error) {
	delete(v.waiting, key)
	claim, err := reconcile.Decode[corev1.PersistentVolumeClaim](v.store.Get(key))
	if claim == nil || err != nil {
		return nil, err
	}
	v.waiting[key] = true
	if claim.Spec.VolumeName != "" {
		return v.planNamedVolume(claim)
	}
	for _, promised := range slices.Sorted(maps.Keys(v.promised[key])) {
		volume, err := reconcile.Decode[corev1.PersistentVolume](v.store.Get(promised))
		if err != nil {
			return nil, err
		}
		if volume != nil && storagehelpers.IsVolumeBoundToClaim(volume, claim) && holds(volume, claim) {
			return v.bind(claim, volume), nil
		}
	}
	return v.planAnyVolume(claim)
}

// planNamedVolume is for a claim that is bound, or was created with a volume's name.
func (v *volumes) planNamedVolume(claim *corev1.PersistentVolumeClaim) ([]registry.Write, error) {
	key := volumeKey(claim.Spec.VolumeName)
	volume, err := reconcile.Decode[corev1.PersistentVolume](v.store.Get(key))
	if err != nil {
		return nil, err
	}
	wasBound := metav1.HasAnnotation(claim.ObjectMeta, storagehelpers.AnnBindCompleted)
	if volume != nil && !v.taken[key] {
		if storagehelpers.IsVolumeBoundToClaim(volume, claim) || volume.Spec.ClaimRef == nil && (wasBound || suits(volume, claim)) {
			return v.bind(claim, volume), nil
		}
	}
	if !wasBound || claim.Status.Phase == corev1.ClaimLost {
		return nil, nil
	}
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}
	return []registry.Write{{Object: claim}}, nil
}

// planAnyVolume is for a claim that neither names a volume nor is named by one.
func (v *volumes) planAnyVolume(claim *corev1.PersistentVolumeClaim) ([]registry.Write, error) {
	class, err := reconcile.Decode[storagev1.StorageClass](v.store.Get(keyspace.Key(classesResource, "", storagehelpers.GetPersistentVolumeClaimClass(claim))))
	if err != nil {
		return nil, err
	}
	if class != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer {
		if !storagehelpers.IsDelayBindingProvisioning(claim) {
			return nil, nil
		}
	} else if volume := v.free.smallestFor(claim); volume != nil {
		return v.bind(claim, volume), nil
	}
	if class == nil || class.Provisioner == storagehelpers.NotSupportedProvisioner || claim.Spec.Selector != nil {
		return nil, nil
	}
	return v.provision(claim, class)
}

// bind writes the volume first: if the server dies in between, its claimRef leads to the same binding.
func (v *volumes) bind(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) (writes []registry.Write) {
	delete(v.waiting, keyspace.Key(claimsResource, claim.Namespace, claim.Name))
	v.taken[volumeKey(volume.Name)] = true
	v.free.remove(volume)

	if ref := volume.Spec.ClaimRef; ref == nil || ref.UID != claim.UID || volume.Status.Phase != corev1.VolumeBound {
		if ref == nil && !wasProvisioned(volume) {
			metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagehelpers.AnnBoundByController, "yes")
		}
		volume.Spec.ClaimRef = &corev1.ObjectReference{
			APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID, ResourceVersion: claim.ResourceVersion,
		}
		volume.Status.Phase = corev1.VolumeBound
		writes = append(writes, registry.Write{Object: volume})
	}

	bound := claim.DeepCopy()
	if claim.Spec.VolumeName == "" {
		bound.Spec.VolumeName = volume.Name
		metav1.SetMetaDataAnnotation(&bound.ObjectMeta, storagehelpers.AnnBoundByController, "yes")
	}
	metav1.SetMetaDataAnnotation(&bound.ObjectMeta, storagehelpers.AnnBindCompleted, "yes")
	if claim.Status.Phase != corev1.ClaimBound {
		bound.Status.Phase, bound.Status.AccessModes, bound.Status.Capacity = corev1.ClaimBound, volume.Spec.AccessModes, volume.Spec.Capacity
	}
	if !equality.Semantic.DeepEqual(bound, claim) {
		writes = append(writes, registry.Write{Object: bound})
	}
	return writes
}
