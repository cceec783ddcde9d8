package isolate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

func load(t *testing.T, podSpec, rest string) *profile.Profile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	text := "cluster: {pools: [{nodes: 1}]}\nworkloads: [{template: web}]\nload: {pods: 1, warmup: 1}\n" +
		"templates: {web: {kind: Pod, spec: {containers: [{name: main, image: pause}], " + podSpec + "}}}\n" + rest
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Load(path, profile.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNothingReachesBeyondTheRun(t *testing.T) {
	p := load(t, `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
    {topologyKey: zone, labelSelector: {}, namespaces: [shop], namespaceSelector: {}}]}}`, `
objects:
  - {kind: PriorityClass, metadata: {name: all}, value: 5, globalDefault: true}
  - {kind: StorageClass, metadata: {name: disks, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: kubernetes.io/no-provisioner}
  - kind: PersistentVolume
    metadata: {name: data}
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, csi: {driver: a.example.com, volumeHandle: real}}
  - {kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - {kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}`)
	staged, err := Run{ID: "r"}.Profile(p)
	if err != nil {
		t.Fatal(err)
	}
	pod, objects := staged.Templates["web"], staged.Objects
	term := pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	volume, claim := objects[2].(*corev1.PersistentVolume), objects[3].(*corev1.PersistentVolumeClaim)
	for promise, kept := range map[string]bool{
		"the original is unchanged":          p.Templates["web"].Namespace == "default" && len(p.Cluster.Pools[0].Taints) == 0 && p.Objects[0].GetName() == "all",
		"there is no needless selector":      pod.Spec.NodeSelector == nil,
		"anti-affinity keeps to the run":     slices.Equal(term.Namespaces, []string{"r-shop"}) && term.NamespaceSelector.MatchLabels[Label] == "r",
		"the priority class is no default":   !objects[0].(*schedulingv1.PriorityClass).GlobalDefault && pod.Spec.PriorityClassName == "r-all",
		"the storage class is no default":    len(objects[1].(*storagev1.StorageClass).Annotations) == 0 && *claim.Spec.StorageClassName == "r-disks",
		"no real claim can take the volume":  volume.Spec.StorageClassName == "r-classless",
		"no real disk is deleted":            volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain,
		"the service gets no load balancer":  objects[4].(*corev1.Service).Spec.Type == "",
		"the service selects the run's pods": objects[4].GetNamespace() == "r-default" && pod.Namespace == "r-default",
	} {
		if !kept {
			t.Errorf("not so: %s", promise)
		}
	}
}

func TestPodsDoNotGetTheClustersDefaultPriority(t *testing.T) {
	staged, err := Run{ID: "r", DefaultPriority: true}.Profile(load(t, "", ""))
	if err != nil {
		t.Fatal(err)
	}
	if class := staged.Objects[0].(*schedulingv1.PriorityClass); class.Value != 0 || staged.Templates["web"].Spec.PriorityClassName != class.Name {
		t.Errorf("the pod has the class %q, beside %+v", staged.Templates["web"].Spec.PriorityClassName, class)
	}
}

func TestWhatCannotBeIsolatedIsRefused(t *testing.T) {
	const config = "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{plugins: {filter: {disabled: [{name: NodeAffinity}]}}}]}"
	for reason, rest := range map[string]string{
		"could make real disks":             "objects: [{kind: StorageClass, metadata: {name: ssd}, provisioner: ebs.csi.aws.com}]",
		"CSIDriver ebs.csi.aws.com":         "objects: [{kind: CSIDriver, metadata: {name: ebs.csi.aws.com}}]",
		"would take the cluster's own pods": "scheduler: {commands: {mine: [my-scheduler]}}\nsweep: {scheduler: [mine]}",
		"has the filter NodeAffinity off":   "scheduler: {configs: {loose: " + config + "}}",
		"shorten it by 1":                   "objects: [{kind: Service, metadata: {name: web, namespace: " + strings.Repeat("n", 62) + "}, spec: {clusterIP: None}}]",
		"it has kubelets":                   "kubelets: {}",
	} {
		if _, err := (Run{ID: "r", NodeSelector: true}).Profile(load(t, "", rest)); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestNoPodOfTheStormCanPreemptARealOne(t *testing.T) {
	const classes = `objects:
  - {kind: PriorityClass, metadata: {name: high}, value: 1000}
  - {kind: PriorityClass, metadata: {name: polite}, value: 50, preemptionPolicy: Never}`
	for _, c := range []struct {
		spec             string
		lowest, pod, top int32
	}{
		{"", 0, 0, 1000},
		{"", -10, -10, 990},
		{"priorityClassName: high, priority: 1000", -10, -10, -10},
		{"priorityClassName: polite", 0, 50, 1000},
		{"priorityClassName: system-cluster-critical", 0, 0, 1000 - 2_000_000_000},
	} {
		staged, err := Run{ID: "r", LowestPriority: c.lowest}.Profile(load(t, c.spec, classes))
		if err != nil {
			t.Fatal(err)
		}
		high := staged.Objects[len(staged.Objects)-2].(*schedulingv1.PriorityClass)
		if pod := *staged.Stored("web").Spec.Priority; pod != c.pod || high.Value != c.top {
			t.Errorf("%+v: the pod has %d, and the class high %d", c, pod, high.Value)
		}
	}
	if _, err := (Run{ID: "r", LowestPriority: -1 << 31}).Profile(load(t, "priorityClassName: high", classes)); err == nil || !strings.Contains(err.Error(), "cannot be lowered") {
		t.Errorf("got %v for priorities that have no room", err)
	}
}
