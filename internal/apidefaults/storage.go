package apidefaults

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

func storageClass(class *storagev1.StorageClass) {
	fillPointer(&class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
	fillPointer(&class.VolumeBindingMode, storagev1.VolumeBindingImmediate)
}

func csiDriver(spec *storagev1.CSIDriverSpec) {
	fillPointer(&spec.AttachRequired, true)
	fillPointer(&spec.PodInfoOnMount, false)
	fillPointer(&spec.StorageCapacity, false)
	fillPointer(&spec.RequiresRepublish, false)
	fillPointer(&spec.SELinuxMount, false)
	fillPointer(&spec.FSGroupPolicy, storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
	if len(spec.VolumeLifecycleModes) == 0 {
		spec.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
	}
}

func persistentVolume(volume *corev1.PersistentVolume) {
	spec := &volume.Spec
	fill(&volume.Status.Phase, corev1.VolumePending)
	fill(&spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	fillPointer(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Capacity)
	if spec.HostPath != nil {
		fillPointer(&spec.HostPath.Type, corev1.HostPathUnset)
	}
	inTreeDisk(&corev1.VolumeSource{AzureDisk: spec.AzureDisk})
}

func claim(claim *corev1.PersistentVolumeClaim) {
	fill(&claim.Status.Phase, corev1.ClaimPending)
	claimSpec(&claim.Spec)
	roundUp(claim.Status.Capacity)
}

func claimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	fillPointer(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Limits)
	roundUp(spec.Resources.Requests)
}
