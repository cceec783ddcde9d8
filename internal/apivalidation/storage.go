package apivalidation

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *checker) storageClass(class *storagev1.StorageClass) {
	c.metadata(&class.ObjectMeta, false)
	if class.Provisioner == "" {
		c.required(c.root("provisioner"), "")
	} else {
		c.labelKey(c.root("provisioner"), strings.ToLower(class.Provisioner))
	}
	if policy := class.ReclaimPolicy; policy != nil {
		oneOf(c, c.root("reclaimPolicy"), *policy, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
	}
	if mode := class.VolumeBindingMode; mode != nil {
		oneOf(c, c.root("volumeBindingMode"), *mode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
	}
	for i, term := range class.AllowedTopologies {
		keys := map[string]bool{}
		for j, requirement := range term.MatchLabelExpressions {
			at := c.root("allowedTopologies").index(i).child("matchLabelExpressions").index(j)
			c.labelKey(at.child("key"), requirement.Key)
			c.unique(at.child("key"), requirement.Key, keys)
			if len(requirement.Values) == 0 {
				c.required(at.child("values"), "")
			}
		}
	}
}

func (c *checker) csiNode(node *storagev1.CSINode) {
	c.metadata(&node.ObjectMeta, false)
	names := map[string]bool{}
	for i, driver := range node.Spec.Drivers {
		at := c.root("spec").child("drivers").index(i)
		c.present(at.child("name"), driver.Name)
		c.unique(at.child("name"), driver.Name, names)
		c.present(at.child("nodeID"), driver.NodeID)
		if driver.Allocatable != nil {
			c.notNegative(at.child("allocatable").child("count"), driver.Allocatable.Count)
		}
		for j, key := range driver.TopologyKeys {
			c.labelKey(at, key)
			if slices.Contains(driver.TopologyKeys[:j], key) {
				c.add(field.Duplicate(at.Path, key))
			}
		}
	}
}

func (c *checker) storageCapacity(capacity *storagev1.CSIStorageCapacity) {
	c.metadata(&capacity.ObjectMeta, true)
	c.labelSelector(c.root("nodeTopology"), capacity.NodeTopology)
	c.dnsSubdomain(c.root("storageClassName"), capacity.StorageClassName)
	if capacity.Capacity != nil {
		c.amount(c.root("capacity"), corev1.ResourceStorage, *capacity.Capacity)
	}
}

func (c *checker) attachment(attachment *storagev1.VolumeAttachment) {
	c.metadata(&attachment.ObjectMeta, false)
	at, spec := c.root("spec"), &attachment.Spec
	c.present(at.child("attacher"), spec.Attacher)
	c.dnsSubdomain(at.child("attacher"), strings.ToLower(spec.Attacher))
	c.dnsSubdomain(at.child("nodeName"), spec.NodeName)
	if named, inline := spec.Source.PersistentVolumeName != nil, spec.Source.InlineVolumeSpec != nil; named && inline {
		c.forbidden(at.child("source"), "must specify exactly one of inlineVolumeSpec and persistentVolumeName")
	} else if !named && !inline {
		c.required(at.child("source"), "must specify exactly one of inlineVolumeSpec and persistentVolumeName")
	}
}

func (c *checker) present(at path, value string) {
	if value == "" {
		c.required(at, "")
	}
}
