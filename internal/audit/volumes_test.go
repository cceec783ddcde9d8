package audit

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const driver = "disk.example.com"

func (h *history) putVolume(name string, edits ...func(*corev1.PersistentVolume)) {
	v := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}}
	v.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}
	for _, edit := range edits {
		edit(v)
	}
	h.put(v)
}

func (h *history) putClaim(name, volume string, modes ...corev1.PersistentVolumeAccessMode) {
	h.put(&corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: volume, StorageClassName: new("class"), AccessModes: modes},
	})
}

// provide makes a bound claim and a volume of the same name.
func (h *history) provide(name string, edits ...func(*corev1.PersistentVolume)) {
	h.putVolume(name, edits...)
	h.putClaim(name, name)
}

func (h *history) putClass(provisioner string, mode storagev1.VolumeBindingMode) {
	h.put(&storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "class"}, Provisioner: provisioner, VolumeBindingMode: &mode})
}

func (h *history) limitVolumes(node string, count int32) {
	h.put(&storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: storagev1.CSINodeSpec{
		Drivers: []storagev1.CSINodeDriver{{Name: driver, Allocatable: &storagev1.VolumeNodeResources{Count: &count}}},
	}})
}

func mounts(source corev1.VolumeSource) podEdit {
	return func(p *corev1.Pod) {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: fmt.Sprint("v", len(p.Spec.Volumes)), VolumeSource: source})
	}
}

func uses(claim string) podEdit {
	return mounts(corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}})
}

func gceDisk(readOnly bool) podEdit {
	return mounts(corev1.VolumeSource{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: "d", ReadOnly: readOnly}})
}

func reachableFrom(zone string) func(*corev1.PersistentVolume) {
	return func(v *corev1.PersistentVolume) {
		v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{zoneTerm(zone)}}}
	}
}

func zoned(key, zones string) func(*corev1.PersistentVolume) {
	return func(v *corev1.PersistentVolume) { v.Labels = map[string]string{key: zones} }
}

func withZoneLabel(n *corev1.Node) { n.Labels[corev1.LabelTopologyZone] = n.Labels["zone"] }

// pair has two pods pending together, and binds both to "n".
func pair(name string, want kind, first, wrong, right podEdit) twins {
	return twins{name, want, func(h *history, faulty bool) {
		h.offer("p", first)
		h.offer("q", either(faulty, wrong, right))
		h.bind("q", "n")
		h.bind("p", "n")
	}}
}

func TestDisks(t *testing.T) {
	ebs := func(id string) podEdit {
		return mounts(corev1.VolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: id, ReadOnly: true}})
	}
	iscsi := func(readOnly bool) podEdit {
		return mounts(corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{IQN: "iqn", ReadOnly: readOnly}})
	}
	rbd := func(monitors ...string) podEdit {
		return mounts(corev1.VolumeSource{RBD: &corev1.RBDVolumeSource{CephMonitors: monitors, RBDPool: "pool", RBDImage: "image"}})
	}
	checkTwins(t, []twins{
		pair("GCE", diskConflict, gceDisk(true), gceDisk(false), gceDisk(true)),
		pair("EBS", diskConflict, ebs("d"), ebs("d"), ebs("e")),
		pair("iSCSI", diskConflict, iscsi(true), iscsi(false), iscsi(true)),
		pair("RBD", diskConflict, rbd("a", "b"), rbd("b", "c"), rbd("c")),
	})
}

func TestClaims(t *testing.T) {
	checkTwins(t, []twins{
		{"missing claim", unboundClaim, func(h *history, faulty bool) {
			h.provide("c")
			h.schedule("p", "n", uses(either(faulty, "other", "c")))
		}},
		{"missing volume", unboundClaim, func(h *history, faulty bool) {
			h.putVolume("v")
			h.putClaim("c", either(faulty, "other", "v"))
			h.schedule("p", "n", uses("c"))
		}},
		{"an ephemeral claim is bound first", unboundClaim, func(h *history, faulty bool) {
			h.offer("p", mounts(corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}))
			h.putClaim("p-v0", "")
			inOrder(faulty, func() { h.provide("p-v0") }, func() { h.bind("p", "n") })
		}},
		{"node affinity", unreachableVolume, func(h *history, faulty bool) {
			h.provide("c", reachableFrom(either(faulty, "b", "a")))
			h.schedule("p", "n", uses("c"))
		}},
		{"zone labels", wrongVolumeZone, func(h *history, faulty bool) {
			h.editNode("n", withZoneLabel)
			h.provide("c", zoned(corev1.LabelFailureDomainBetaZone, either(faulty, "b__c", "b__a")))
			h.schedule("p", "n", uses("c"))
		}},
		{"a node without zone labels takes any volume", wrongVolumeZone, func(h *history, faulty bool) {
			h.editNode("n", either(faulty, withZoneLabel, inZone("a")))
			h.provide("c", zoned(corev1.LabelTopologyZone, "b"))
			h.schedule("p", "n", uses("c"))
		}},
		{"zone labels of a volume chosen for the pod", wrongVolumeZone, func(h *history, faulty bool) {
			h.editNode("n", withZoneLabel)
			h.putClass(driver, either(faulty, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer))
			h.putClaim("c", "")
			h.offer("p", uses("c"))
			h.provide("c", zoned(corev1.LabelTopologyZone, "b"))
			h.bind("p", "n")
		}},
		{"one volume for one claim", volumeTakenTwice, func(h *history, faulty bool) {
			h.provide("first")
			h.putVolume("free")
			h.putClaim("c", "")
			h.offer("p", uses("c"))
			h.putClaim("c", either(faulty, "first", "free"))
			h.bind("p", "n")
		}},
		inTwoZones("a pod assumed on a deleted node is overlooked", claimInUse, func(h *history, faulty bool) {
			h.putVolume("v")
			h.putClaim("c", "v", corev1.ReadWriteOncePod)
			h.offer("p", uses("c"))
			if !faulty {
				h.deleteNode("n")
			}
			h.schedule("rival", "m", uses("c"))
			h.bind("p", "n")
		}),
		inTwoZones("ReadWriteOncePod", claimInUse, func(h *history, faulty bool) {
			h.putVolume("v")
			h.putClaim("c", "v", either(faulty, corev1.ReadWriteOncePod, corev1.ReadWriteMany))
			h.schedule("first", "m", uses("c"))
			h.schedule("p", "n", uses("c"))
		}),
	})
}

func TestAttachLimits(t *testing.T) {
	// Each begins with the node full.
	full := func(name string, tell func(*history, bool)) twins {
		return twins{name, overAttachLimit, func(h *history, faulty bool) {
			h.limitVolumes("n", 1)
			h.provide("first")
			h.schedule("first", "n", uses("first"))
			tell(h, faulty)
		}}
	}
	checkTwins(t, []twins{
		full("a shared volume counts once", func(h *history, faulty bool) {
			h.provide("c")
			h.schedule("p", "n", uses(either(faulty, "c", "first")))
		}),
		full("each driver has its own limit", func(h *history, faulty bool) {
			h.provide("c", func(v *corev1.PersistentVolume) { v.Spec.CSI.Driver = either(faulty, driver, "other") })
			h.schedule("p", "n", uses("c"))
		}),
		full("lowered while the pod waits", func(h *history, faulty bool) {
			h.limitVolumes("n", 2)
			h.provide("c")
			inOrder(faulty, func() { h.offer("p", uses("c")) }, func() { h.limitVolumes("n", 1) })
			h.bind("p", "n")
		}),
		full("an unbound claim counts for its provisioner", func(h *history, faulty bool) {
			h.putClass(either(faulty, driver, "kubernetes.io/no-provisioner"), storagev1.VolumeBindingWaitForFirstConsumer)
			h.putClaim("c", "")
			h.offer("p", uses("c"))
			h.provide("c")
			h.bind("p", "n")
		}),
	})
}
