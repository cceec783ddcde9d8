package volumes

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// disk is a volume as its CSI driver knows it. It is zero for one that no driver attaches.
type disk struct{ driver, handle string }

// The CSI drivers that have taken over from in-tree plugins.
const (
	ebsDriver      = "ebs.csi.aws.com"
	gceDriver      = "pd.csi.storage.gke.io"
	azureDriver    = "disk.csi.azure.com"
	cinderDriver   = "cinder.csi.openstack.org"
	portworxDriver = "pxd.portworx.com"
)

var driverOfInTreeProvisioner = map[string]string{
	"kubernetes.io/aws-ebs":         ebsDriver,
	"kubernetes.io/gce-pd":          gceDriver,
	"kubernetes.io/azure-disk":      azureDriver,
	"kubernetes.io/cinder":          cinderDriver,
	"kubernetes.io/portworx-volume": portworxDriver,
}

func inlineDisk(v *corev1.VolumeSource) disk {
	switch {
	case v.AWSElasticBlockStore != nil:
		id := v.AWSElasticBlockStore.VolumeID // vol-1, or aws://zone/vol-1
		return disk{ebsDriver, id[strings.LastIndexByte(id, '/')+1:]}
	case v.GCEPersistentDisk != nil:
		return disk{gceDriver, v.GCEPersistentDisk.PDName}
	case v.AzureDisk != nil:
		return disk{azureDriver, v.AzureDisk.DataDiskURI}
	case v.Cinder != nil:
		return disk{cinderDriver, v.Cinder.VolumeID}
	case v.PortworxVolume != nil:
		return disk{portworxDriver, v.PortworxVolume.VolumeID}
	}
	return disk{}
}

func persistentDisk(volume *corev1.PersistentVolume) disk {
	switch v := &volume.Spec; {
	case v.CSI != nil:
		return disk{v.CSI.Driver, v.CSI.VolumeHandle}
	case v.Cinder != nil:
		return disk{cinderDriver, v.Cinder.VolumeID}
	default:
		return inlineDisk(&corev1.VolumeSource{
			AWSElasticBlockStore: v.AWSElasticBlockStore,
			GCEPersistentDisk:    v.GCEPersistentDisk,
			AzureDisk:            v.AzureDisk,
			PortworxVolume:       v.PortworxVolume,
		})
	}
}

// claimedDisk takes a claim without a volume for one that its class's provisioner will make.
func (s storage) claimedDisk(claim *corev1.PersistentVolumeClaim) disk {
	if volume, ok := s.volumes.Get("", claim.Spec.VolumeName); ok {
		return persistentDisk(volume)
	}
	class, ok := s.classes.Get("", classOfClaim(claim))
	if !ok {
		return disk{}
	}
	driver, inTree := driverOfInTreeProvisioner[class.Provisioner]
	if !inTree {
		driver = class.Provisioner
	}
	return disk{driver, "claim " + keyOf(claim).String()}
}
