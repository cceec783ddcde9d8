package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/engine/cluster"
)

// examineClaims tells of those of the pod's claims that the reason can be about.
func (w *world) examineClaims(pod *corev1.Pod, plugin string) examiner {
	return func(_ cluster.NodeID, node *corev1.Node, reason string) (found finding) {
		var details []string
		for _, name := range claimsOf(pod) {
			claim, exists := cluster.TableOf[*corev1.PersistentVolumeClaim](w.cluster).Get(pod.Namespace, name)
			var detail string
			switch {
			case !exists:
			case plugin == "VolumeRestrictions":
				if strings.Contains(reason, "ReadWriteOncePod") && slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
					detail = "allows one pod"
				}
			case claim.Spec.VolumeName != "":
				detail = w.wordBoundClaim(claim, node, plugin, reason)
			case plugin == "VolumeBinding":
				detail = w.wordUnboundClaim(claim, reason)
			}
			if detail != "" {
				details = append(details, fmt.Sprintf("the claim %s %s", name, detail))
			}
		}
		return finding{detail: strings.Join(details, "; ")}
	}
}

var zoneLabels = []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion}

func (w *world) wordBoundClaim(claim *corev1.PersistentVolumeClaim, node *corev1.Node, plugin, reason string) string {
	volume, exists := cluster.TableOf[*corev1.PersistentVolume](w.cluster).Get("", claim.Spec.VolumeName)
	has := "has the volume " + claim.Spec.VolumeName
	switch {
	case !exists:
		return has + ", which is not in the cluster"
	case plugin == "VolumeZone":
		for _, key := range zoneLabels {
			if value, found := volume.Labels[key]; found && value != node.Labels[key] {
				return fmt.Sprintf("%s, which is in %s=%s", has, key, value)
			}
		}
	case volume.Spec.NodeAffinity != nil && strings.Contains(reason, "node affinity"):
		if needs, _ := unmet(volume.Spec.NodeAffinity.Required, node); needs != "" {
			return has + ", which needs " + needs
		}
	}
	return ""
}

func (w *world) wordUnboundClaim(claim *corev1.PersistentVolumeClaim, reason string) string {
	name := volumehelper.GetPersistentVolumeClaimClass(claim)
	class, exists := cluster.TableOf[*storagev1.StorageClass](w.cluster).Get("", name)
	size := claim.Spec.Resources.Requests.Storage()
	switch immediate := strings.Contains(reason, "unbound immediate"); {
	case immediate && name == "":
		return "is unbound and has no storage class"
	case immediate && !exists:
		return fmt.Sprintf("is unbound, and its class %s is not in the cluster", name)
	case immediate && !waitsForConsumer(class):
		return fmt.Sprintf("is unbound, and its class %s binds without waiting for a pod", name)
	case strings.Contains(reason, "free storage"):
		return fmt.Sprintf("needs %s of the class %s", size, name)
	case !exists || !strings.Contains(reason, "to bind"):
		return ""
	case claim.Annotations[volumehelper.AnnSelectedNode] != "":
		return "is being provisioned for " + claim.Annotations[volumehelper.AnnSelectedNode]
	case class.Provisioner == volumehelper.NotSupportedProvisioner:
		return fmt.Sprintf("needs a free volume of %s in the class %s, which provisions none", size, name)
	case len(class.AllowedTopologies) > 0:
		return fmt.Sprintf("needs a free volume of %s, or a node in the allowedTopologies of the class %s", size, name)
	}
	return ""
}

func (w *world) examineVolumeLimits(_ cluster.NodeID, node *corev1.Node, _ string) finding {
	csiNode, found := cluster.TableOf[*storagev1.CSINode](w.cluster).Get("", node.Name)
	if !found {
		return finding{}
	}
	var limits []string
	for _, driver := range csiNode.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			limits = append(limits, fmt.Sprintf("%s attaches at most %d", driver.Name, *driver.Allocatable.Count))
		}
	}
	return finding{detail: strings.Join(limits, ", ")}
}
