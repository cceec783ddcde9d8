package volumes

import (
	"hash/crc32"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// provision makes a CSI volume of the size that the claim asks for, and binds it.
func (v *volumes) provision(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) ([]registry.Write, error) {
	name := "pvc-" + string(claim.UID)
	if v.store.Get(volumeKey(name)) != nil {
		return nil, nil
	}
	topology := allowedTopology(claim, class)
	if selected := claim.Annotations[storagehelpers.AnnSelectedNode]; selected != "" {
		node, err := reconcile.Decode[corev1.Node](v.store.Get(keyspace.Key("nodes", "", selected)))
		if err != nil {
			return nil, err
		}
		if node == nil {
			// This is how a provisioner asks the scheduler to choose again.
			delete(claim.Annotations, storagehelpers.AnnSelectedNode)
			return []registry.Write{{Object: claim}}, nil
		}
		if topology, err = v.topologyOf(node, class); err != nil {
			return nil, err
		}
	}
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{storagehelpers.AnnDynamicallyProvisioned: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: class.Provisioner, VolumeHandle: name}},
		},
	}
	if len(topology) > 0 {
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{
			Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: topology}}},
		}
	}
	// A class may allow a value that no label can have. The claim then waits for a better class.
	if admitted := v.registry.Admit(volume) == nil; !admitted {
		return nil, nil
	}
	return v.bind(claim, volume), nil
}

func wasProvisioned(volume *corev1.PersistentVolume) bool {
	return metav1.HasAnnotation(volume.ObjectMeta, storagehelpers.AnnDynamicallyProvisioned)
}

func (v *volumes) topologyOf(node *corev1.Node, class *storagev1.StorageClass) (topology []corev1.NodeSelectorRequirement, err error) {
	csiNode, err := reconcile.Decode[storagev1.CSINode](v.store.Get(keyspace.Key("csinodes", "", node.Name)))
	for _, key := range topologyKeys(csiNode, class) {
		if value, labelled := node.Labels[key]; labelled {
			topology = append(topology, labelIs(key, value))
		}
	}
	return topology, err
}

// topologyKeys are the driver's on this node. Without a word from it, they are the class's, or else the zone.
func topologyKeys(csiNode *storagev1.CSINode, class *storagev1.StorageClass) (keys []string) {
	if csiNode != nil {
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Name == class.Provisioner {
				return driver.TopologyKeys
			}
		}
	}
	if len(class.AllowedTopologies) == 0 {
		return []string{corev1.LabelTopologyZone}
	}
	for _, requirement := range class.AllowedTopologies[0].MatchLabelExpressions {
		keys = append(keys, requirement.Key)
	}
	return keys
}

// allowedTopology picks one of the class's by the claim's name, so that claims spread alike in every run.
func allowedTopology(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (topology []corev1.NodeSelectorRequirement) {
	if len(class.AllowedTopologies) == 0 {
		return nil
	}
	draw := crc32.ChecksumIEEE([]byte(claim.Namespace + "/" + claim.Name))
	pick := func(among int) uint32 {
		choice := draw % uint32(among)
		draw /= uint32(among)
		return choice
	}
	for _, requirement := range class.AllowedTopologies[pick(len(class.AllowedTopologies))].MatchLabelExpressions {
		topology = append(topology, labelIs(requirement.Key, requirement.Values[pick(len(requirement.Values))]))
	}
	return topology
}

func labelIs(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}
