package worker_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/worker"
)

// preferSolar is a plugin that favours nodes with the label solar.
type preferSolar struct{ solar *cluster.Label }

func newPreferSolar(c *cluster.Cluster) engine.Plugin { return preferSolar{c.Label("solar")} }

func (preferSolar) Name() string { return "PreferSolar" }

func (p preferSolar) Score(_ *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	for i, node := range nodes {
		if scores[i] = 0; p.solar.Values[node] != cluster.NoValue {
			scores[i] = engine.MaxScore
		}
	}
}

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	server := orPanic(fakeapi.Start(ctx, fakeapi.Options{}))
	defer server.Close()
	api := corev1client.NewForConfigOrDie(server.RESTConfig())

	room := corev1.NodeStatus{Allocatable: corev1.ResourceList{"pods": resource.MustParse("110")}}
	for _, node := range []metav1.ObjectMeta{{Name: "cellar"}, {Name: "garage"}, {Name: "roof", Labels: map[string]string{"solar": "true"}}} {
		orPanic(api.Nodes().Create(ctx, &corev1.Node{ObjectMeta: node, Status: room}, metav1.CreateOptions{}))
	}
	orPanic(api.Pods("default").Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx"}}},
	}, metav1.CreateOptions{}))

	bound := orPanic(api.Pods("default").Watch(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName!="}))
	defer bound.Stop()
	go func() {
		defer stop()
		if pod, ok := (<-bound.ResultChan()).Object.(*corev1.Pod); ok {
			fmt.Println(pod.Name, "goes to", pod.Spec.NodeName)
		}
	}()
	if err := worker.Run(ctx, worker.Options{REST: server.RESTConfig(), Plugins: []engine.PluginSpec{{New: newPreferSolar}}}); err != nil {
		panic(err)
	}
	// Output: web goes to roof
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
