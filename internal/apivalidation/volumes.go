package apivalidation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *checker) persistentVolume(volume *corev1.PersistentVolume) {
	c.metadata(&volume.ObjectMeta, false)
	at, spec := c.root("spec"), &volume.Spec
	c.accessModes(at.child("accessModes"), spec.AccessModes, "")
	c.volumeMode(at.child("volumeMode"), spec.VolumeMode)
	c.volumeCapacity(at.child("capacity"), spec.Capacity)
	oneOf(c, at.child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy,
		corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRecycle, corev1.PersistentVolumeReclaimRetain)
	if spec.StorageClassName != "" {
		c.dnsSubdomain(at.child("storageClassName"), spec.StorageClassName)
	}
	if spec.PersistentVolumeSource == (corev1.PersistentVolumeSource{}) {
		c.required(at, "must specify a volume type")
	}
	if spec.CSI != nil {
		c.present(at.child("csi").child("driver"), spec.CSI.Driver)
		c.present(at.child("csi").child("volumeHandle"), spec.CSI.VolumeHandle)
	}
	switch affinity := spec.NodeAffinity; {
	case affinity == nil && spec.Local != nil:
		c.required(at.child("nodeAffinity"), "Local volume requires node affinity")
	case affinity == nil:
	case affinity.Required == nil:
		c.required(at.child("nodeAffinity").child("required"), "must specify required node constraints")
	default:
		c.nodeSelector(at.child("nodeAffinity").child("required"), affinity.Required)
	}
}

func (c *checker) volumeCapacity(at path, capacity corev1.ResourceList) {
	if len(capacity) == 0 {
		c.required(at, "")
	}
	if _, sized := capacity[corev1.ResourceStorage]; !sized || len(capacity) > 1 {
		c.add(field.NotSupported(at.Path, capacity, []corev1.ResourceName{corev1.ResourceStorage}))
	}
	for name, amount := range capacity {
		c.positive(at.key(string(name)), amount)
	}
}

func (c *checker) claimSpec(at path, spec *corev1.PersistentVolumeClaimSpec) {
	c.accessModes(at.child("accessModes"), spec.AccessModes, "at least 1 access mode is required")
	c.volumeMode(at.child("volumeMode"), spec.VolumeMode)
	c.labelSelector(at.child("selector"), spec.Selector)
	size := at.child("resources").key(string(corev1.ResourceStorage))
	if amount, sized := spec.Resources.Requests[corev1.ResourceStorage]; sized {
		c.positive(size, amount)
	} else {
		c.required(size, "")
	}
	if class := spec.StorageClassName; class != nil && *class != "" {
		c.dnsSubdomain(at.child("storageClassName"), *class)
	}
}

func (c *checker) accessModes(at path, modes []corev1.PersistentVolumeAccessMode, whenEmpty string) {
	if len(modes) == 0 {
		c.required(at, whenEmpty)
	}
	shared := []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce}
	for _, mode := range modes {
		oneOf(c, at, mode, append(shared, corev1.ReadWriteOncePod)...)
	}
	isShared := func(mode corev1.PersistentVolumeAccessMode) bool { return slices.Contains(shared, mode) }
	if slices.Contains(modes, corev1.ReadWriteOncePod) && slices.ContainsFunc(modes, isShared) {
		c.forbidden(at, "may not use ReadWriteOncePod with other access modes")
	}
}

func (c *checker) volumeMode(at path, mode *corev1.PersistentVolumeMode) {
	if mode != nil {
		oneOf(c, at, *mode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	}
}

func (c *checker) positive(at path, amount resource.Quantity) {
	if amount.Sign() <= 0 {
		invalid(c, at, amount.String(), notPositive)
	}
}
