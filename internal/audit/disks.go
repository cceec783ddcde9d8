package audit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const diskConflict kind = "disk conflict"

// disk is one that a pod names in its spec, without a claim.
type disk struct {
	name string
	// shareable says that the pod only reads it, and that its kind allows many readers.
	shareable bool
}

func disksOf(volume *corev1.Volume) (disks []disk) {
	switch {
	case volume.GCEPersistentDisk != nil:
		return []disk{{"GCE disk " + volume.GCEPersistentDisk.PDName, volume.GCEPersistentDisk.ReadOnly}}
	case volume.AWSElasticBlockStore != nil:
		return []disk{{"EBS volume " + volume.AWSElasticBlockStore.VolumeID, false}}
	case volume.ISCSI != nil:
		return []disk{{"iSCSI target " + volume.ISCSI.IQN, volume.ISCSI.ReadOnly}}
	case volume.RBD != nil:
		// One monitor in common makes it the same image.
		for _, monitor := range volume.RBD.CephMonitors {
			disks = append(disks, disk{fmt.Sprintf("RBD image %s/%s at %s", volume.RBD.RBDPool, volume.RBD.RBDImage, monitor), volume.RBD.ReadOnly})
		}
	}
	return disks
}

func (d disk) clashes(other disk) bool {
	return d.name == other.name && (!d.shareable || !other.shareable)
}

func diskObjection(b binding) string {
	for _, d := range b.pod.demand.disks {
		for other := range b.neighbours(restrictionFilter) {
			if slices.ContainsFunc(other.demand.disks, d.clashes) {
				return fmt.Sprintf("%s uses the %s there", other.key, d.name)
			}
		}
	}
	return ""
}
