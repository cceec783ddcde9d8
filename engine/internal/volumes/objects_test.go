package volumes_test

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

const (
	driver       = "disk.example.com"
	manual       = "kubernetes.io/no-provisioner"
	selectedNode = "volume.kubernetes.io/selected-node"
	zone         = corev1.LabelTopologyZone
)

type (
	pvc     = corev1.PersistentVolumeClaim
	pv      = corev1.PersistentVolume
	objects = []metav1.Object
)

func with[T any](object *T, edit func(*T)) *T {
	edit(object)
	return object
}

func node(name, inZone string) *corev1.Node {
	return fixture.Node(name, "", corev1.LabelHostname+"="+name+" "+zone+"="+inZone)
}

func pod(name string, sources ...corev1.VolumeSource) *corev1.Pod {
	p := fixture.Pod(name, "")
	for i, source := range sources {
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: string(rune('a' + i)), VolumeSource: source})
	}
	return p
}

// user is a pod that mounts these claims.
func user(name, claims string) *corev1.Pod {
	var sources []corev1.VolumeSource
	for claim := range strings.FieldsSeq(claims) {
		sources = append(sources, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}})
	}
	return pod(name, sources...)
}

func class(provisioner string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{Name: "late"}, Provisioner: provisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

func claim(name, size string) *pvc {
	return &pvc{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, UID: types.UID(name)},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: new("late"),
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:        corev1.VolumeResourceRequirements{Requests: fixture.Resources("storage=" + size)},
		},
	}
}

func boundClaim(name, volume string) *pvc {
	return with(claim(name, "1"), func(c *pvc) {
		c.Spec.VolumeName, c.Annotations = volume, fixture.Pairs("pv.kubernetes.io/bind-completed=yes")
	})
}

// volume is available to the nodes that meet any of the requirements, such as "zone In a b", or else to all.
func volume(name, size string, requirements ...string) *pv {
	v := &pv{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable}}
	v.Spec.StorageClassName, v.Spec.Capacity = "late", fixture.Resources("storage="+size)
	v.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	v.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}
	var terms []corev1.NodeSelectorTerm
	for _, requirement := range requirements {
		terms = append(terms, fixture.Term(requirement))
	}
	if terms != nil {
		v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}
	return v
}

func setAside(v *pv, claim string) *pv {
	v.Spec.ClaimRef = &corev1.ObjectReference{Namespace: metav1.NamespaceDefault, Name: claim}
	return v
}

func limit(node, driver string, count int32) *storagev1.CSINode {
	drivers := []storagev1.CSINodeDriver{{Name: driver, NodeID: node, Allocatable: &storagev1.VolumeNodeResources{Count: &count}}}
	return &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: storagev1.CSINodeSpec{Drivers: drivers}}
}

func attachment(volume, node string) *storagev1.VolumeAttachment {
	return &storagev1.VolumeAttachment{
		ObjectMeta: metav1.ObjectMeta{Name: volume},
		Spec:       storagev1.VolumeAttachmentSpec{Attacher: driver, NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &volume}},
	}
}

func meteredDriver() *storagev1.CSIDriver {
	return &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: driver}, Spec: storagev1.CSIDriverSpec{StorageCapacity: new(true)}}
}

func capacity(size, inZone string) *storagev1.CSIStorageCapacity {
	return &storagev1.CSIStorageCapacity{
		ObjectMeta:       metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "in-" + inZone},
		StorageClassName: "late", Capacity: new(resource.MustParse(size)),
		NodeTopology: &metav1.LabelSelector{MatchLabels: map[string]string{zone: inZone}},
	}
}
