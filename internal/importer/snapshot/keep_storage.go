package snapshot

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// unused fills a field that the API requires and scheduling does not read.
const unused = "unused"

func keptStorage(meta metav1.ObjectMeta, object apikinds.Object) apikinds.Object {
	keepAnnotations := func(keys ...string) {
		for _, key := range keys {
			if value, set := object.GetAnnotations()[key]; set {
				metav1.SetMetaDataAnnotation(&meta, key, value)
			}
		}
	}
	switch o := object.(type) {
	case *storagev1.StorageClass:
		keepAnnotations("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
		return &storagev1.StorageClass{ObjectMeta: meta, Provisioner: o.Provisioner, VolumeBindingMode: o.VolumeBindingMode, AllowedTopologies: o.AllowedTopologies}
	case *storagev1.CSIDriver:
		return &storagev1.CSIDriver{ObjectMeta: meta, Spec: storagev1.CSIDriverSpec{StorageCapacity: o.Spec.StorageCapacity}}
	case *storagev1.CSINode:
		keepAnnotations(corev1.MigratedPluginsAnnotationKey)
		node := &storagev1.CSINode{ObjectMeta: meta}
		for _, driver := range o.Spec.Drivers {
			node.Spec.Drivers = append(node.Spec.Drivers, storagev1.CSINodeDriver{Name: driver.Name, NodeID: unused, Allocatable: driver.Allocatable})
		}
		return node
	case *storagev1.CSIStorageCapacity:
		return &storagev1.CSIStorageCapacity{ObjectMeta: meta, NodeTopology: o.NodeTopology, StorageClassName: o.StorageClassName, Capacity: o.Capacity, MaximumVolumeSize: o.MaximumVolumeSize}
	case *storagev1.VolumeAttachment:
		if o.Spec.Source.PersistentVolumeName == nil {
			return nil
		}
		source := storagev1.VolumeAttachmentSource{PersistentVolumeName: o.Spec.Source.PersistentVolumeName}
		return &storagev1.VolumeAttachment{ObjectMeta: meta, Spec: storagev1.VolumeAttachmentSpec{Attacher: o.Spec.Attacher, NodeName: o.Spec.NodeName, Source: source}}
	case *corev1.PersistentVolume:
		meta.Labels = o.Labels
		return &corev1.PersistentVolume{ObjectMeta: meta, Spec: keptVolumeSpec(o)}
	case *corev1.PersistentVolumeClaim:
		if keepAnnotations(volumehelper.AnnBindCompleted); o.Spec.VolumeName == "" {
			keepAnnotations(volumehelper.AnnSelectedNode)
		}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: o.Spec.AccessModes, Selector: o.Spec.Selector, Resources: corev1.VolumeResourceRequirements{Requests: o.Spec.Resources.Requests},
			VolumeName: o.Spec.VolumeName, VolumeMode: unless(o.Spec.VolumeMode, corev1.PersistentVolumeFilesystem), VolumeAttributesClassName: o.Spec.VolumeAttributesClassName,
		}}
		// No class at all would let an API server give it the default one.
		claim.Spec.StorageClassName = new(volumehelper.GetPersistentVolumeClaimClass(o))
		return claim
	}
	return nil
}

func keptVolumeSpec(stored *corev1.PersistentVolume) corev1.PersistentVolumeSpec {
	from := &stored.Spec
	spec := corev1.PersistentVolumeSpec{
		Capacity: from.Capacity, AccessModes: from.AccessModes, NodeAffinity: from.NodeAffinity, StorageClassName: volumehelper.GetPersistentVolumeClass(stored),
		VolumeMode: unless(from.VolumeMode, corev1.PersistentVolumeFilesystem), VolumeAttributesClassName: from.VolumeAttributesClassName,
	}
	if from.ClaimRef != nil {
		spec.ClaimRef = &corev1.ObjectReference{Namespace: from.ClaimRef.Namespace, Name: from.ClaimRef.Name}
		if phase := stored.Status.Phase; phase == corev1.VolumeReleased || phase == corev1.VolumeFailed {
			spec.ClaimRef.UID = "deleted" // Or a new claim of that name would get it.
		}
	}
	disk := keptDisk(&corev1.VolumeSource{
		AWSElasticBlockStore: from.AWSElasticBlockStore, GCEPersistentDisk: from.GCEPersistentDisk, AzureDisk: from.AzureDisk, PortworxVolume: from.PortworxVolume,
	})
	switch {
	case from.CSI != nil:
		spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: from.CSI.Driver, VolumeHandle: from.CSI.VolumeHandle}
	case from.Cinder != nil:
		spec.Cinder = &corev1.CinderPersistentVolumeSource{VolumeID: from.Cinder.VolumeID}
	case disk != corev1.VolumeSource{}:
		spec.AWSElasticBlockStore, spec.GCEPersistentDisk, spec.AzureDisk, spec.PortworxVolume = disk.AWSElasticBlockStore, disk.GCEPersistentDisk, disk.AzureDisk, disk.PortworxVolume
	default: // All other kinds are alike to a scheduler.
		spec.HostPath = &corev1.HostPathVolumeSource{Path: "/" + unused}
	}
	return spec
}

// keptVolumes has a pod's claims and disks. An ephemeral volume becomes the claim that was made for it.
func keptVolumes(stored *corev1.Pod) (kept []corev1.Volume) {
	for _, volume := range stored.Spec.Volumes {
		source := keptDisk(&volume.VolumeSource)
		if claim := volume.PersistentVolumeClaim; claim != nil {
			source.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.ClaimName}
		} else if volume.Ephemeral != nil {
			source.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: stored.Name + "-" + volume.Name}
		}
		if source != (corev1.VolumeSource{}) {
			kept = append(kept, corev1.Volume{Name: "v" + strconv.Itoa(len(kept)+1), VolumeSource: source})
		}
	}
	return kept
}

// keptDisk has what tells one disk from another, or nothing for a source that neither clashes nor counts against a limit.
func keptDisk(from *corev1.VolumeSource) (disk corev1.VolumeSource) {
	switch {
	case from.AWSElasticBlockStore != nil:
		disk.AWSElasticBlockStore = &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: from.AWSElasticBlockStore.VolumeID}
	case from.GCEPersistentDisk != nil:
		disk.GCEPersistentDisk = &corev1.GCEPersistentDiskVolumeSource{PDName: from.GCEPersistentDisk.PDName, ReadOnly: from.GCEPersistentDisk.ReadOnly}
	case from.AzureDisk != nil:
		disk.AzureDisk = &corev1.AzureDiskVolumeSource{DiskName: unused, DataDiskURI: from.AzureDisk.DataDiskURI, Kind: from.AzureDisk.Kind}
	case from.Cinder != nil:
		disk.Cinder = &corev1.CinderVolumeSource{VolumeID: from.Cinder.VolumeID}
	case from.PortworxVolume != nil:
		disk.PortworxVolume = &corev1.PortworxVolumeSource{VolumeID: from.PortworxVolume.VolumeID}
	case from.ISCSI != nil:
		disk.ISCSI = &corev1.ISCSIVolumeSource{TargetPortal: unused, IQN: from.ISCSI.IQN, ReadOnly: from.ISCSI.ReadOnly}
	case from.RBD != nil:
		disk.RBD = &corev1.RBDVolumeSource{CephMonitors: from.RBD.CephMonitors, RBDPool: from.RBD.RBDPool, RBDImage: from.RBD.RBDImage, ReadOnly: from.RBD.ReadOnly}
	}
	return disk
}
