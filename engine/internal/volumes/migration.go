package volumes

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// migrationOf returns a zonal in-tree volume's plugin, and the label by which its CSI driver tells zones.
func migrationOf(volume *corev1.PersistentVolume) (plugin, zoneKey string) {
	switch v := &volume.Spec; {
	case v.AWSElasticBlockStore != nil:
		return "kubernetes.io/aws-ebs", "topology.ebs.csi.aws.com/zone"
	case v.GCEPersistentDisk != nil:
		return "kubernetes.io/gce-pd", "topology.gke.io/zone"
	case v.Cinder != nil:
		return "kubernetes.io/cinder", "topology.cinder.csi.openstack.org/zone"
	}
	return "", ""
}

func boundOfferOf(volume *corev1.PersistentVolume) *offer {
	o := offerOf(volume)
	if plugin, zoneKey := migrationOf(volume); plugin != "" {
		o.plugin, o.migrated = plugin, offerOf(migrate(volume, zoneKey))
	}
	return o
}

// migrate restates the volume's zones, from its affinity or else its labels, under the driver's key.
func migrate(volume *corev1.PersistentVolume, driverKey string) *corev1.PersistentVolume {
	volume = volume.DeepCopy()
	var terms []corev1.NodeSelectorTerm
	if required := requiredAffinity(volume); required != nil {
		terms = required.NodeSelectorTerms
	}
	beta := false
	switch {
	case rekey(terms, corev1.LabelTopologyZone, driverKey):
	case rekey(terms, corev1.LabelFailureDomainBetaZone, driverKey):
		beta = true
	default:
		label, current := volume.Labels[corev1.LabelTopologyZone]
		if !current {
			label, beta = volume.Labels[corev1.LabelFailureDomainBetaZone]
		}
		if zones := splitZones(label); zones != nil {
			if len(terms) == 0 {
				terms = make([]corev1.NodeSelectorTerm, 1)
			}
			for i := range terms {
				terms[i].MatchExpressions = append(terms[i].MatchExpressions, corev1.NodeSelectorRequirement{Key: driverKey, Operator: corev1.NodeSelectorOpIn, Values: zones})
			}
			volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}}
		}
	}
	if beta {
		rekey(terms, corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion)
	}
	return volume
}

func rekey(terms []corev1.NodeSelectorTerm, from, to string) (found bool) {
	for _, term := range terms {
		for i := range term.MatchExpressions {
			if requirement := &term.MatchExpressions[i]; requirement.Key == from {
				requirement.Key, found = to, true
			}
		}
	}
	return found
}

func migratedPlugins(node *storagev1.CSINode) string {
	return node.Annotations[corev1.MigratedPluginsAnnotationKey]
}

// seenFrom returns the form of a bound volume that applies on the node.
func (p *binding) seenFrom(node *corev1.Node, o *offer) *offer {
	if o.migrated != nil {
		if csiNode, ok := p.csiNodes.Get("", node.Name); ok && slices.Contains(strings.Split(migratedPlugins(csiNode), ","), o.plugin) {
			return o.migrated
		}
	}
	return o
}
