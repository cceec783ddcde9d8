package fakeapi_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/worker"
)

func TestKubeletsAdmitOrSayWhyNot(t *testing.T) {
	const lacks = "Node didn't have enough resource: "
	asks := func(name corev1.ResourceName, amount string) func(*corev1.Pod) {
		return func(p *corev1.Pod) { askingFor(p, name, amount) }
	}
	listens := func(address string, protocol corev1.Protocol) func(*corev1.Pod) {
		return func(p *corev1.Pod) {
			p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80, HostIP: address, Protocol: protocol}}
		}
	}
	selects := func(disk string) func(*corev1.Pod) {
		return func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{"disk": disk} }
	}
	const portTaken = "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports"
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	for i, c := range []struct {
		change        func(*corev1.Pod)
		stage, reason string
	}{
		{asks("cpu", "1500m"), "Running", ""},
		{asks("cpu", "1501m"), "OutOfcpu", lacks + "cpu, requested: 1501, used: 500, capacity: 2000"},
		{asks("memory", "2Gi"), "OutOfmemory", lacks + "memory, requested: 2147483648, used: 0, capacity: 1073741824"},
		{asks("ephemeral-storage", "1"), "OutOfephemeral-storage", lacks + "ephemeral-storage, requested: 1, used: 0, capacity: 0"},
		{asks("example.com/gpu", "2"), "OutOfexample.com/gpu", lacks + "example.com/gpu, requested: 2, used: 0, capacity: 1"},
		{asks("example.com/unlisted", "2"), "Running", ""},
		{func(p *corev1.Pod) {
			askingFor(p, "memory", "2Gi")
			p.Spec.InitContainers = askingFor(newPod(""), "cpu", "2").Spec.Containers
			p.Spec.InitContainers[0].Name = "init"
		}, "OutOfcpu", lacks + "cpu, requested: 2000, used: 500, capacity: 2000"},
		{selects("ssd"), "Running", ""},
		{selects("hdd"), "NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"},
		{listens("", "TCP"), "NodePorts", portTaken},
		{listens("192.0.2.1", "TCP"), "NodePorts", portTaken},
		{listens("192.0.2.2", "TCP"), "Running", ""},
		{listens("", "UDP"), "Running", ""},
		{func(p *corev1.Pod) { p.Spec.Tolerations = nil }, "TaintToleration", "Predicate TaintToleration failed: node(s) had taints that the pod didn't tolerate"},
	} {
		name := "case-" + strconv.Itoa(i)
		node := kubeletNode(name, 110)
		node.Labels, node.Status.Capacity["example.com/gpu"] = map[string]string{"disk": "ssd"}, resource.MustParse("1")
		node.Spec = corev1.NodeSpec{Unschedulable: true, Taints: []corev1.Taint{{Key: "soft", Effect: "NoSchedule"}, {Key: "hard", Effect: "NoExecute"}}}
		neighbour, pod := askingFor(kubeletPod(name+"-neighbour", name), "cpu", "500m"), kubeletPod(name, name)
		listens("192.0.2.1", "TCP")(neighbour)
		neighbour.Spec.Tolerations = []corev1.Toleration{{Key: "hard", Operator: "Exists"}}
		pod.Spec.Tolerations = slices.Clone(neighbour.Spec.Tolerations)
		c.change(pod)
		k.add(t, node, neighbour, pod)
		// The taint controller deletes the pod that does not tolerate, and may come first.
		status, warnings := k.await(name, "Running", c.stage, "Gone").Status, k.warningsAbout(name)
		if c.reason == "" && status.Phase == corev1.PodRunning && len(warnings) == 0 {
			continue
		}
		if status.Phase != corev1.PodFailed || status.Message != "Pod was rejected: "+c.reason || !slices.Equal(warnings, []string{c.stage + ": " + c.reason}) {
			t.Errorf("%s is %s with %q and the warnings %q, want %s with %q", name, status.Phase, status.Message, warnings, c.stage, c.reason)
		}
	}
}

// The cluster holds 6 pods, so nearly each of them takes room that another has only just left.
func TestKubeletsNeverRejectASchedulersPod(t *testing.T) {
	const pods = 120
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	objects := []runtime.Object{kubeletNode("a", 110), kubeletNode("b", 110), kubeletNode("c", 2)}
	for i := range pods {
		pod := askingFor(kubeletPod(fmt.Sprint("pod-", i), "", apiext.StopTimeAnnotation, "0s..5ms"), "cpu", "1")
		if i%2 == 0 {
			pod.Annotations[apiext.LifetimeAnnotation] = "0s..5ms"
		}
		objects = append(objects, pod)
	}
	k.add(t, objects...)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- worker.Run(ctx, worker.Options{REST: k.RESTConfig(), NoEvents: true}) }()
	defer func() { cancel(); check(t, <-ended) }()

	for left := pods; left > 0; {
		event := <-k.watcher.ResultChan()
		pod, ok := event.Object.(*corev1.Pod)
		if !ok {
			t.Fatalf("%d pods never ended", left)
		}
		switch stageOf(event) {
		case "Pending", "Terminating":
		case "Running":
			if !metav1.HasAnnotation(pod.ObjectMeta, apiext.LifetimeAnnotation) {
				k.remove(pod.Name)
			}
		case "Succeeded", "Gone":
			left--
		default:
			t.Fatalf("%s: %s", pod.Name, pod.Status.Message)
		}
	}
}
