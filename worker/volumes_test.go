package worker_test

import (
	"io"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/worker"
)

var (
	oneGibibyte = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	oneWriter   = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
)

func (c *testCluster) addClass(provisioner string) {
	_, err := c.all.StorageV1().StorageClasses().Create(c.t.Context(), &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: "late"},
		Provisioner:       provisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}, metav1.CreateOptions{})
	c.must(err)
}

func (c *testCluster) addClaim(name string) {
	_, err := c.api.PersistentVolumeClaims(metav1.NamespaceDefault).Create(c.t.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: new("late"), AccessModes: oneWriter, Resources: corev1.VolumeResourceRequirements{Requests: oneGibibyte},
		},
	}, metav1.CreateOptions{})
	c.must(err)
}

func mounting(claim string) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: claim, VolumeSource: source})
	}
}

func (c *testCluster) addLocalVolume(name, node string) {
	here := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}
	terms := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{here}}}
	_, err := c.api.PersistentVolumes().Create(c.t.Context(), &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName: "late", AccessModes: oneWriter, Capacity: oneGibibyte,
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/" + name}},
			NodeAffinity:           &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}},
		},
	}, metav1.CreateOptions{})
	c.must(err)
}

func (c *testCluster) claim(name string) *corev1.PersistentVolumeClaim {
	claim, err := c.api.PersistentVolumeClaims(metav1.NamespaceDefault).Get(c.t.Context(), name, metav1.GetOptions{})
	c.must(err)
	return claim
}

func (c *testCluster) awaitClaimRef(volume string) *corev1.ObjectReference {
	return eventually(c, "the volume to be claimed", func() (*corev1.ObjectReference, bool) {
		volume, err := c.api.PersistentVolumes().Get(c.t.Context(), volume, metav1.GetOptions{})
		c.must(err)
		return volume.Spec.ClaimRef, volume.Spec.ClaimRef != nil
	})
}

func TestOneOfTwoWaitingClaimsGetsTheOnlyVolume(t *testing.T) {
	c := newCluster(t)
	c.addNode("roomy", "8")
	c.addNode("n", "2")
	c.addClass("kubernetes.io/no-provisioner")
	c.runWorker(worker.Options{})
	c.addPod("db", mounting("data"))
	c.await("db", `Unschedulable: 0/2 nodes are available: persistentvolumeclaim "data" not found.`)
	c.addClaim("data")
	c.addLocalVolume("disk", "n")
	c.await("db", "on n")
	if got := c.claim("data").Spec.VolumeName; got != "disk" {
		t.Errorf("the claim is bound to %q", got)
	}
	c.addClaim("other")
	c.addPod("rival", mounting("other"))
	c.await("rival", "Unschedulable: 0/2 nodes are available: 2 node(s) didn't find available persistent volumes to bind.")
}

func newProvisioningCluster(t *testing.T) *testCluster {
	c := newCluster(t)
	c.addNode("n", "1")
	c.addClass("disk.example.com")
	c.addClaim("data")
	c.addPod("db", mounting("data"))
	return c
}

func TestAVolumeIsProvisionedForTheChosenNode(t *testing.T) {
	c := newProvisioningCluster(t)
	c.runWorker(worker.Options{})
	c.await("db", "on n")
	if claim := c.claim("data"); claim.Annotations["volume.kubernetes.io/selected-node"] != "n" || claim.Spec.VolumeName == "" {
		t.Errorf("the claim is %v", claim)
	}
}

func TestTheWaitForAVolumeTimesOut(t *testing.T) {
	c := newProvisioningCluster(t)
	var config configv1.KubeSchedulerConfiguration
	c.must(yaml.Unmarshal([]byte("profiles: [{pluginConfig: [{name: VolumeBinding, args: {bindTimeoutSeconds: 1}}]}]"), &config))
	swallow := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}
	c.runWorker(worker.Options{Config: &config, REST: c.intercept(true, swallow, func(r *http.Request) bool { return r.Method == http.MethodPut })})
	c.await("db", `SchedulerError: running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`)
}

func TestPreemptsAndBindsVolumesOnARealAPIServer(t *testing.T) {
	c := &testCluster{t: t}
	c.connect(realstack.Start(t).REST)
	preempt(c)
	c.addNode("m", "1")
	c.addClass("kubernetes.io/no-provisioner")
	c.addClaim("data")
	c.addLocalVolume("disk", "m")
	c.addPod("db", mounting("data"))

	// No volume controller runs here, so the test does its work.
	_, err := c.api.PersistentVolumes().Patch(t.Context(), "disk", types.MergePatchType, []byte(`{"status":{"phase":"Available"}}`), metav1.PatchOptions{}, "status")
	c.must(err)
	ref, claim := c.awaitClaimRef("disk"), c.claim("data")
	if early := c.pod("db").Spec.NodeName; ref.UID != claim.UID || early != "" {
		t.Errorf("the volume is for %v, and its pod already on %q", ref, early)
	}
	claim.Spec.VolumeName, claim.Annotations = "disk", map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
	_, err = c.api.PersistentVolumeClaims(claim.Namespace).Update(t.Context(), claim, metav1.UpdateOptions{})
	c.must(err)
	c.await("db", "on m")
}
