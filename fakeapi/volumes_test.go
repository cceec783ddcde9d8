package fakeapi_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	storagehelpers "k8s.io/component-helpers/storage/volume"
)

var readWriteOnce = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

func newVolume(name, class, size string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: named(name), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: class, Capacity: storage(size), AccessModes: readWriteOnce,
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disk", VolumeHandle: name}},
	}}
}

func newClaim(name, class, size string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: inDefault(name), Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &class, AccessModes: readWriteOnce, Resources: corev1.VolumeResourceRequirements{Requests: storage(size)},
	}}
}

func delayedClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{ObjectMeta: named(name), Provisioner: "disk", VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer)}
}

func (c cluster) claim(t *testing.T, name string) *corev1.PersistentVolumeClaim {
	t.Helper()
	claim, err := c.core.PersistentVolumeClaims("default").Get(t.Context(), name, metav1.GetOptions{})
	check(t, err)
	return claim
}

func (c cluster) volume(t *testing.T, name string) *corev1.PersistentVolume {
	t.Helper()
	volume, err := c.core.PersistentVolumes().Get(t.Context(), name, metav1.GetOptions{})
	check(t, err)
	return volume
}

// volumeOf wants both sides of the binding to be complete. It returns an empty volume for a pending claim.
func (c cluster) volumeOf(t *testing.T, name string) *corev1.PersistentVolume {
	t.Helper()
	claim := c.claim(t, name)
	if claim.Status.Phase == corev1.ClaimPending {
		return &corev1.PersistentVolume{}
	}
	volume := c.volume(t, claim.Spec.VolumeName)
	if claim.Status.Phase != corev1.ClaimBound || claim.Annotations[storagehelpers.AnnBindCompleted] == "" ||
		volume.Status.Phase != corev1.VolumeBound || volume.Spec.ClaimRef.UID != claim.UID {
		t.Fatalf("half bound:\n%+v\n%+v", claim, volume)
	}
	return volume
}

func (c cluster) wantBindings(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for claim := range want {
		got[claim] = c.volumeOf(t, claim).Name
	}
	wantEqual(t, got, want)
}

func TestImmediateClaimsTakeTheSmallestVolumeThatSuits(t *testing.T) {
	c, reserved, picky, choosy := newCluster(t), newVolume("reserved", "", "2Gi"), newClaim("picky", "", "1Gi"), newClaim("choosy", "", "1Gi")
	reserved.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "default", Name: "heir"}
	picky.Spec.VolumeName = "named"
	choosy.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"fast": "yes"}}
	c.add(t, newVolume("tiny", "", "1Gi"), newVolume("large", "", "9Gi"), newVolume("small", "", "3Gi"), newVolume("classy", "other", "2Gi"), reserved,
		newClaim("a", "", "2Gi"), newClaim("b", "", "2Gi"), newClaim("c", "", "2Gi"), picky, choosy)
	c.wantBindings(t, map[string]string{"a": "small", "b": "large", "c": "", "picky": "", "choosy": ""})
	wantEqual(t, c.volume(t, "tiny").Status.Phase, corev1.VolumeAvailable)

	c.add(t, newVolume("late", "", "2Gi"), newVolume("named", "", "1Gi"), newClaim("heir", "", "1Gi"))
	c.wantBindings(t, map[string]string{"c": "late", "picky": "named", "heir": "reserved", "choosy": ""})

	check(t, c.core.PersistentVolumeClaims("default").Delete(t.Context(), "a", metav1.DeleteOptions{}))
	check(t, c.core.PersistentVolumes().Delete(t.Context(), "large", metav1.DeleteOptions{}))
	check(t, c.Settle(t.Context()))
	wantEqual(t, c.volume(t, "small").Status.Phase, corev1.VolumeReleased)
	wantEqual(t, c.claim(t, "b").Status.Phase, corev1.ClaimLost)
}

func TestADelayedClaimGetsTheVolumeThatTheSchedulerChose(t *testing.T) {
	c := newCluster(t)
	c.add(t, delayedClass("local"), newVolume("first", "local", "1Gi"), newVolume("second", "local", "2Gi"), newClaim("a", "local", "1Gi"))
	c.wantBindings(t, map[string]string{"a": ""})
	claim := c.claim(t, "a")
	watcher, err := c.core.PersistentVolumeClaims("default").Watch(t.Context(), metav1.ListOptions{ResourceVersion: claim.ResourceVersion})
	check(t, err)
	defer watcher.Stop()
	choose := func(name string) {
		chosen, _, err := storagehelpers.GetBindVolumeToClaim(c.volume(t, name), claim)
		check(t, err)
		_, err = c.core.PersistentVolumes().Update(t.Context(), chosen, metav1.UpdateOptions{})
		check(t, err)
	}
	choose("second")
	// Nothing but the change itself may be needed to wake the controller.
	wantEqual(t, (<-watcher.ResultChan()).Type, watch.Modified)
	c.wantBindings(t, map[string]string{"a": "second"})

	choose("first")
	check(t, c.Settle(t.Context()))
	if ref := c.volume(t, "first").Spec.ClaimRef; ref != nil {
		t.Errorf("a second volume stays with %s", ref.Name)
	}
}

func TestProvisionedVolumesGetTheirNodesTopology(t *testing.T) {
	c := newCluster(t)
	node := func(name string) *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelTopologyZone: "z1", "rack": "r1"}}}
	}
	on := func(node string) *corev1.PersistentVolumeClaim {
		claim := newClaim("on-"+node, "delayed", "1Gi")
		claim.Annotations = map[string]string{storagehelpers.AnnSelectedNode: node}
		return claim
	}
	immediate := &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: "now", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
		Provisioner:       "disk",
		AllowedTopologies: []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: "rack", Values: []string{"r2"}}}}},
	}
	classless := newClaim("classless", "", "1Gi")
	classless.Spec.StorageClassName = nil
	c.add(t, node("plain"), node("racked"), on("plain"), on("racked"), on("gone"), &storagev1.CSINode{
		ObjectMeta: named("racked"), Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{Name: "disk", NodeID: "id", TopologyKeys: []string{"rack"}}}},
	})
	c.add(t, delayedClass("delayed"), immediate, classless)
	for claim, want := range map[string]string{"on-plain": corev1.LabelTopologyZone + " In [z1]", "on-racked": "rack In [r1]", "classless": "rack In [r2]"} {
		required := c.volumeOf(t, claim).Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions
		if got := fmt.Sprint(required[0].Key, " ", required[0].Operator, " ", required[0].Values); got != want || len(required) != 1 {
			t.Errorf("claim %s: got %v, want %s", claim, required, want)
		}
	}
	if claim := c.claim(t, "on-gone"); storagehelpers.IsDelayBindingProvisioning(claim) || claim.Spec.VolumeName != "" {
		t.Errorf("got %+v, want it handed back to the scheduler", claim)
	}

	name := c.volumeOf(t, "classless").Name
	check(t, c.core.PersistentVolumeClaims("default").Delete(t.Context(), "classless", metav1.DeleteOptions{}))
	check(t, c.Settle(t.Context()))
	_, err := c.core.PersistentVolumes().Get(t.Context(), name, metav1.GetOptions{})
	wantReason(t, err, metav1.StatusReasonNotFound)
}

func TestBindingsSurviveARestartUntouched(t *testing.T) {
	opts := onSharedEtcd(t)
	c := start(t, opts, runtime.ContentTypeProtobuf)
	c.add(t, newVolume("old", "", "1Gi"), newClaim("a", "", "1Gi"), newClaim("b", "", "1Gi"))
	before := c.claim(t, "a")
	check(t, c.Close())
	c = start(t, opts, runtime.ContentTypeProtobuf)
	c.add(t, newVolume("new", "", "1Gi"))
	c.wantBindings(t, map[string]string{"a": "old", "b": "new"})
	wantEqual(t, c.claim(t, "a"), before)
}
