package runner

import (
	"io"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/protofield"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

var bothSchedulers = []string{sweep.Schedworker, sweep.KubeScheduler}

func smallBasic(schedulers ...string) profile.Overrides {
	return profile.Overrides{Nodes: []int{10}, Pods: new(60), Schedulers: schedulers}
}

// runAgainst runs a profile on the server of a kubeconfig, and calls meddle, unless nil, as each storm begins.
func runAgainst(t *testing.T, kubeconfig, name string, overrides profile.Overrides, meddle func(*topology)) (*result.Folder, error) {
	t.Helper()
	p, err := profile.Load(name, overrides)
	must(t, err)
	dir, err := Run(t.Context(), Options{Profile: p, Server: connect(t, kubeconfig), Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, onStorm: meddle})
	if err != nil {
		return nil, err
	}
	return result.Open(dir)
}

func wantPods(t *testing.T, folder *result.Folder, cells int, want result.Pods) {
	t.Helper()
	if len(folder.Cells) != cells {
		t.Fatalf("%d cells, want %d", len(folder.Cells), cells)
	}
	for _, cell := range folder.Cells {
		if !cell.Valid || cell.Pods != want {
			t.Errorf("%s: pods %+v, want %+v; invalid because %q: %q", cell.Scheduler, cell.Pods, want, cell.InvalidBecause, cell.Findings)
		}
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

// inventory has the version of each object that a run could make or touch.
func inventory(t *testing.T, cluster *realstack.Cluster) map[string]string {
	t.Helper()
	client, err := apiwatch.NewClient(cluster.REST)
	must(t, err)
	resources := []schema.GroupVersionResource{coordinationv1.SchemeGroupVersion.WithResource("leases")}
	for _, plural := range []string{"pods", "nodes", "serviceaccounts", "events"} {
		resources = append(resources, corev1.SchemeGroupVersion.WithResource(plural))
	}
	for _, kind := range apikinds.Supporting {
		resources = append(resources, kind.GroupVersion().WithResource(kind.Plural))
	}
	versions := map[string]string{}
	for _, resource := range resources {
		objects, _, err := apiwatch.Collection{Client: client, Resource: resource}.List(t.Context())
		must(t, err)
		for _, object := range objects {
			// The server makes these for itself, in its own time.
			if name := string(protofield.Name.Bytes(object)); !strings.HasPrefix(name, "apiserver-") && !strings.HasPrefix(name, "kube") && !strings.HasPrefix(name, "system-") {
				versions[resource.Resource+"/"+string(protofield.Namespace.Bytes(object))+"/"+name] = string(protofield.Version.Bytes(object))
			}
		}
	}
	return versions
}

func podFor(name, node string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "web"}}, Spec: corev1.PodSpec{
		NodeName: node, ServiceAccountName: "real",
		Containers: []corev1.Container{{Name: "main", Image: "pause", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1")}}}},
	}}
}

// addBystanders gives the cluster a roomy node with a pod on it, a pending pod, and classes with the profile's names.
func addBystanders(t *testing.T, cluster *realstack.Cluster) {
	ctx, core, create := t.Context(), cluster.Client.CoreV1(), metav1.CreateOptions{}
	room := corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("1Ti"), "pods": resource.MustParse("110")}
	node, err := core.Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "real"}, Status: corev1.NodeStatus{Capacity: room}}, create)
	must(t, err)
	node.Spec.Taints = nil
	_, err = core.Nodes().Update(ctx, node, metav1.UpdateOptions{})
	must(t, err)
	_, err = core.ServiceAccounts("default").Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "real"}}, create)
	must(t, err)
	for _, pod := range []*corev1.Pod{podFor("running", "real"), podFor("pending", "")} {
		_, err = core.Pods("default").Create(ctx, pod, create)
		must(t, err)
	}
	_, err = cluster.Client.SchedulingV1().PriorityClasses().Create(ctx, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high"}, Value: 5000, GlobalDefault: true}, create)
	must(t, err)
}

func TestARunLeavesAnExistingClusterAsItFoundIt(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	cluster := realstack.StartStock(t)
	ctx := t.Context()

	folder, err := runAgainst(t, cluster.Kubeconfig, "basic", smallBasic(bothSchedulers...), nil)
	must(t, err)
	wantPods(t, folder, 2, result.Pods{Offered: 60, Bound: 60})
	if server := folder.Run.APIServer; server.Kind != "kube-apiserver" || !strings.HasPrefix(server.Version, "v1.") || server.NodeSelector || folder.Run.Versions.Etcd != "" {
		t.Errorf("server %+v, versions %+v", *server, folder.Run.Versions)
	}

	addBystanders(t, cluster)
	before := inventory(t, cluster)
	// With a configuration of the user's, kube-scheduler elects a leader.
	overrides := profile.Overrides{Schedulers: bothSchedulers, Configs: []string{writeConfig(t, "clientConnection: {qps: -1}")}}
	folder, err = runAgainst(t, cluster.Kubeconfig, "testdata/intrusive.yaml", overrides, func(*topology) {
		ours, err := cluster.Client.CoreV1().Nodes().Get(ctx, "node-00000", metav1.GetOptions{})
		if err != nil || len(ours.Spec.Taints) != 1 || ours.Spec.Taints[0].Key != "podstorm.io/run" {
			t.Errorf("%v, with the taints %v", err, ours.Spec.Taints)
		}
	})
	must(t, err)
	wantPods(t, folder, 2, result.Pods{Offered: 10, Bound: 8, Unschedulable: 2})
	if server := folder.Run.APIServer; !server.NodeSelector || server.OtherNodes != 1 || folder.Cells[0].Preempted != 4 {
		t.Errorf("server %+v, %d preempted", *server, folder.Cells[0].Preempted)
	}
	if _, err := cluster.Client.CoordinationV1().Leases("kube-system").Get(ctx, "kube-scheduler", metav1.GetOptions{}); err == nil {
		t.Error("the scheduler took the cluster's own lease")
	}

	_, err = runAgainst(t, cluster.Kubeconfig, "mixed", profile.Overrides{Nodes: []int{30}}, nil)
	wantError(t, err, "no controller manager")

	template := corev1.PodTemplateSpec{ObjectMeta: podFor("", "").ObjectMeta, Spec: podFor("", "").Spec}
	template.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	_, err = cluster.Client.AppsV1().DaemonSets("default").Create(ctx, &appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Name: "proxy"}, Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}, metav1.CreateOptions{})
	must(t, err)
	spread := podFor("spread", "real")
	spread.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule}}
	spread, err = cluster.Client.CoreV1().Pods("default").Create(ctx, spread, metav1.CreateOptions{})
	must(t, err)
	before["pods/default/spread"] = spread.ResourceVersion
	_, err = runAgainst(t, cluster.Kubeconfig, "basic", smallBasic(), nil)
	wantError(t, err, "DaemonSet default/proxy tolerates", "spread of the pod default/spread")

	if after := inventory(t, cluster); !maps.Equal(before, after) {
		t.Errorf("the cluster had\n%v\nand has\n%v", before, after)
	}
}

func TestAControllerManagerLeavesTheStormAlone(t *testing.T) {
	cluster := realstack.StartStock(t)
	cluster.StartControllers(t)
	// It has Deployments, whose ReplicaSets have no replicas, and a claim that must bind.
	folder, err := runAgainst(t, cluster.Kubeconfig, "mixed", profile.Overrides{Nodes: []int{30}, Pods: new(100)}, func(*topology) {
		if _, err := cluster.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Get(t.Context(), "general-00000", metav1.GetOptions{}); err != nil {
			t.Errorf("no heartbeat: %v", err)
		}
		if node, err := cluster.Client.CoreV1().Nodes().Get(t.Context(), "gpu-00000", metav1.GetOptions{}); err != nil || node.Status.Conditions[0].LastHeartbeatTime.IsZero() {
			t.Errorf("%v: a node would pass for a silent one of an earlier cell", err)
		}
	})
	must(t, err)
	wantPods(t, folder, 1, result.Pods{Offered: 100, Bound: 100})
	for key := range inventory(t, cluster) {
		if !strings.HasPrefix(key, "events/default/") && !strings.HasSuffix(key, "/default") || strings.Contains(key, "/podstorm-") && !strings.HasPrefix(key, "events/") {
			t.Errorf("%s is left", key)
		}
	}
}

func TestARunningFakeapiIsAnExistingServerToo(t *testing.T) {
	api, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	must(t, err)
	defer api.Close()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, api.WriteKubeconfig(file))
	folder, err := runAgainst(t, file, "testdata/intrusive.yaml", profile.Overrides{Repeats: new(2)}, nil)
	must(t, err)
	if wantPods(t, folder, 2, result.Pods{Offered: 10, Bound: 8, Unschedulable: 2}); folder.Run.APIServer.Kind != "fakeapi" {
		t.Errorf("server %+v", *folder.Run.APIServer)
	}

	team := smallBasic(sweep.Schedworker)
	team.Workers = []int{2}
	folder, err = runAgainst(t, file, "basic", team, nil)
	must(t, err)
	if cell := folder.Cells[0]; !cell.Valid || cell.Conflicts == nil {
		t.Errorf("two workers: invalid because %q; %+v, want a count of conflicts", cell.InvalidBecause, cell.Contention)
	}
}

func TestABoundClaimNeedsNoControllerManager(t *testing.T) {
	p, err := profile.Load("mixed", profile.Overrides{Nodes: []int{30}, Pods: new(100)})
	must(t, err)
	for _, object := range p.Objects {
		if claim, is := object.(*corev1.PersistentVolumeClaim); is {
			claim.Spec.VolumeName, claim.Annotations = claim.Name, map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
		}
	}
	dir, err := Run(t.Context(), Options{Profile: p, Server: connect(t, realstack.Start(t).Kubeconfig), Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	wantPods(t, folder, 1, result.Pods{Offered: 100, Bound: 100})
}

func connect(tb testing.TB, file string) *foreign.Server {
	tb.Helper()
	access, err := kubeconfig.Load(file, "")
	must(tb, err)
	server, err := foreign.Connect(tb.Context(), access)
	must(tb, err)
	return server
}
