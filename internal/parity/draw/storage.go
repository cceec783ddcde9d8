package draw

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	blockDriver = "block.csi.example"
	// meteredDriver publishes its capacity.
	meteredDriver = "metered.csi.example"
	ebsDriver     = "ebs.csi.aws.com"
)

func (d *drawer) addStorage() {
	late := new(storagev1.VolumeBindingWaitForFirstConsumer)
	d.add(
		&storagev1.StorageClass{ObjectMeta: named("immediate"), Provisioner: blockDriver},
		&storagev1.StorageClass{ObjectMeta: named("local"), Provisioner: "kubernetes.io/no-provisioner", VolumeBindingMode: late},
		&storagev1.StorageClass{ObjectMeta: named("metered"), Provisioner: meteredDriver, VolumeBindingMode: late},
		&storagev1.StorageClass{ObjectMeta: named("zonal"), Provisioner: blockDriver, VolumeBindingMode: late, AllowedTopologies: []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: some(d, 1, 2, zones...)}},
		}}},
		&storagev1.CSIDriver{ObjectMeta: named(meteredDriver), Spec: storagev1.CSIDriverSpec{StorageCapacity: new(true)}},
	)
	for _, zone := range some(d, 1, 3, zones...) {
		d.add(&storagev1.CSIStorageCapacity{
			ObjectMeta: atHome(zone), StorageClassName: "metered",
			NodeTopology: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelTopologyZone: zone}},
			Capacity:     new(mebibytes(pick(d, 1024, 4096))), MaximumVolumeSize: maybe(d, 30, mebibytes(2048)),
		})
	}
	for _, node := range some(d, 14, 20, d.nodes...) {
		d.add(d.attachLimits(node.Name))
	}
	for i := range 10 {
		d.addBoundClaim(fmt.Sprint("bound-", i))
	}
	for i := range 7 {
		d.addFreeVolume(fmt.Sprint("free-", i))
		d.addWaitingClaim(fmt.Sprint("waiting-", i))
	}
	d.addBrokenClaim()
}

func (d *drawer) attachLimits(node string) *storagev1.CSINode {
	limits := &storagev1.CSINode{ObjectMeta: named(node)}
	if d.chance(70) {
		limits.Annotations = map[string]string{corev1.MigratedPluginsAnnotationKey: "kubernetes.io/aws-ebs"}
	}
	for _, name := range some(d, 2, 3, blockDriver, meteredDriver, ebsDriver) {
		limits.Spec.Drivers = append(limits.Spec.Drivers, storagev1.CSINodeDriver{
			Name: name, NodeID: node, Allocatable: &storagev1.VolumeNodeResources{Count: maybe[int32](d, 85, 0, 1, 1, 2, 3)},
		})
	}
	return limits
}

func (d *drawer) volume(name, class string) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{ObjectMeta: named(name), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: class,
		Capacity:         corev1.ResourceList{corev1.ResourceStorage: mebibytes(pick(d, 1024, 2048, 4096))},
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
	}}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: blockDriver, VolumeHandle: name}
	return volume
}

func (d *drawer) claim(name, class string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: atHome(name), Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &class,
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: mebibytes(pick(d, 512, 1024, 2048, 3000))}},
	}}
}

func bind(claim *corev1.PersistentVolumeClaim, volume string) {
	claim.Spec.VolumeName, claim.Status.Phase = volume, corev1.ClaimBound
	claim.Annotations = map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
}

func (d *drawer) addBoundClaim(name string) {
	volume, claim := d.volume(name, "immediate"), d.claim(name, "immediate")
	bind(claim, name)
	volume.Spec.ClaimRef, volume.Status.Phase = &corev1.ObjectReference{Namespace: home, Name: name}, corev1.VolumeBound
	switch d.IntN(6) {
	case 0, 1:
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: selectNodes(d.nodeRequirement())}
	case 2, 3:
		key := pick(d, corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
		volume.Labels = map[string]string{key: strings.Join(some(d, 1, 2, zones...), "__")}
		if d.chance(30) {
			volume.Labels[corev1.LabelTopologyRegion] = "north"
		}
	}
	switch d.IntN(8) {
	case 0, 1:
		claim.Spec.AccessModes[0], volume.Spec.AccessModes[0] = corev1.ReadWriteOncePod, corev1.ReadWriteOncePod
	case 2:
		volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-" + name}}
	}
	if d.chance(30) {
		d.add(&storagev1.VolumeAttachment{ObjectMeta: named(name), Spec: storagev1.VolumeAttachmentSpec{
			Attacher: blockDriver, NodeName: d.nodeName(), Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &name},
		}})
	}
	d.add(volume, claim)
	d.boundClaims = append(d.boundClaims, name)
}

func (d *drawer) addFreeVolume(name string) {
	volume := d.volume(name, pick(d, "local", "local", "local", "zonal"))
	volume.Labels = map[string]string{"speed": pick(d, "fast", "slow")}
	volume.Status.Phase = pick(d, corev1.VolumeAvailable, corev1.VolumeAvailable, corev1.VolumeAvailable, corev1.VolumeAvailable, corev1.VolumeReleased)
	volume.Spec.VolumeMode = maybe(d, 10, corev1.PersistentVolumeBlock)
	volume.Spec.ClaimRef = maybe(d, 12, corev1.ObjectReference{Namespace: home, Name: fmt.Sprint("waiting-", d.IntN(7))})
	if d.chance(30) {
		volume.Spec.AccessModes = append(volume.Spec.AccessModes, corev1.ReadWriteMany)
	}
	place := pick(d, requirement(corev1.LabelHostname, "In", d.nodeName(), d.nodeName()), d.nodeRequirement())
	volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: selectNodes(place)}
	// Of two volumes of one size, kube-scheduler takes either.
	volume.Spec.Capacity[corev1.ResourceStorage] = mebibytes(pick(d, 1024, 2048, 4096) + len(d.objects))
	d.add(volume)
}

func (d *drawer) addWaitingClaim(name string) {
	claim := d.claim(name, pick(d, "local", "local", "zonal", "metered"))
	// kube-scheduler orders claims of one size by chance.
	claim.Spec.Resources.Requests[corev1.ResourceStorage] = mebibytes(pick(d, 512, 1024, 2048, 3000) - len(d.otherClaims))
	switch d.IntN(10) {
	case 0:
		claim.Annotations = map[string]string{"volume.kubernetes.io/selected-node": d.nodeName()}
	case 1:
		claim.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"speed": "fast"}}
	case 2:
		claim.Spec.AccessModes[0] = corev1.ReadWriteMany
	}
	d.add(claim)
	d.otherClaims = append(d.otherClaims, name)
}

func (d *drawer) addBrokenClaim() {
	claim := d.claim("broken", pick(d, "immediate", "immediate", "unknown", ""))
	d.otherClaims = append(d.otherClaims, claim.Name, pick(d, d.boundClaims...))
	switch d.IntN(7) {
	case 0:
		return
	case 1:
		claim.DeletionTimestamp = new(metav1.NewTime(dawn))
	case 2:
		bind(claim, "gone")
	case 3:
		bind(claim, "gone")
		claim.Status.Phase = corev1.ClaimLost
	case 4:
		claim.Spec.VolumeName, claim.Spec.StorageClassName = "free-0", new("local")
	}
	d.add(claim)
}

func (d *drawer) mount(pod *corev1.Pod, claims []string) {
	var sources []corev1.VolumeSource
	if d.chance(75) {
		pod.Namespace = home
		for _, name := range some(d, 1, 2, claims...) {
			sources = append(sources, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}})
		}
	} else {
		sources = several(d, 1, 3, d.disk)
	}
	for i, source := range sources {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: fmt.Sprint("volume-", i), VolumeSource: source})
	}
}

func (d *drawer) disk() corev1.VolumeSource {
	name, readOnly := pick(d, "one", "one", "two"), d.chance(40)
	return pick(d,
		corev1.VolumeSource{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: name, ReadOnly: readOnly}},
		corev1.VolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-" + name, ReadOnly: readOnly}},
		corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{TargetPortal: "192.0.2.9", IQN: "iqn.2001-04.com.example:" + name, ReadOnly: readOnly}},
		corev1.VolumeSource{RBD: &corev1.RBDVolumeSource{CephMonitors: some(d, 1, 2, "192.0.2.7", "192.0.2.8"), RBDPool: pick(d, "", "rbd"), RBDImage: name, ReadOnly: readOnly}},
	)
}
