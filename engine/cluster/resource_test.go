package cluster_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestCPURequests(t *testing.T) {
	ordinary := func(requests string) corev1.Container { return fixture.Container("init", requests) }
	sidecar := fixture.Container("sidecar", "cpu=300m")
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	resized := []corev1.ContainerStatus{{Name: "main", Resources: &corev1.ResourceRequirements{Requests: fixture.Resources("cpu=2")}}}

	// One cluster serves all cases, so a shape shared by mistake shows too.
	c := cluster.New()
	for _, test := range []struct {
		name, requests            string
		init                      []corev1.Container
		overhead, podLevel        string
		statuses                  []corev1.ContainerStatus
		amount, nonZero, incoming int64
	}{
		{name: "plain", requests: "cpu=1", amount: 1000, nonZero: 1000, incoming: 1000},
		{name: "absent", nonZero: 100, incoming: 100},
		{name: "explicit zero", requests: "cpu=0"},
		{name: "rounded up", requests: "cpu=0.0001", amount: 1, nonZero: 1, incoming: 1},
		{name: "larger init", requests: "cpu=1", init: []corev1.Container{ordinary("cpu=2")}, amount: 2000, nonZero: 2000, incoming: 2000},
		{name: "sidecar before init", requests: "cpu=1", init: []corev1.Container{sidecar, ordinary("cpu=2")}, amount: 2300, nonZero: 2300, incoming: 2300},
		{name: "sidecar after init", requests: "cpu=1", init: []corev1.Container{ordinary("cpu=1100m"), sidecar}, amount: 1300, nonZero: 1300, incoming: 1300},
		{name: "overhead", requests: "cpu=1", overhead: "cpu=50m", amount: 1050, nonZero: 1050, incoming: 1050},
		{name: "pod level", requests: "cpu=1", podLevel: "cpu=3", amount: 3000, nonZero: 3000, incoming: 1000},
		{name: "shrinking", requests: "cpu=1", statuses: resized, amount: 2000, nonZero: 2000, incoming: 2000},
		{name: "beyond any node", requests: "cpu=9E", amount: 1<<56 + 1, nonZero: 1<<56 + 1, incoming: 1<<56 + 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			pod := fixture.Pod("p", test.requests)
			pod.Spec.InitContainers, pod.Spec.Overhead, pod.Status.ContainerStatuses = test.init, fixture.Resources(test.overhead), test.statuses
			if test.podLevel != "" {
				pod.Spec.Resources = &corev1.ResourceRequirements{Requests: fixture.Resources(test.podLevel)}
			}
			got := c.NewPod(pod).Requests[cluster.CPU]
			expect(t, "amount, non-zero and incoming", []int64{got.Amount, got.NonZero, got.Incoming}, []int64{test.amount, test.nonZero, test.incoming})
		})
	}
}

func TestReplicasShareAShape(t *testing.T) {
	c := cluster.New()
	first, second, relabelled := fixture.Pod("a", "cpu=1"), fixture.Pod("b", "cpu=1000m"), fixture.Pod("c", "cpu=1")
	relabelled.Labels = fixture.Pairs("app=c")
	expect(t, "replicas share", c.NewPod(first).Shape == c.NewPod(second).Shape, true)
	expect(t, "labels of another workload", c.NewPod(relabelled).Labels, relabelled.Labels)
}
