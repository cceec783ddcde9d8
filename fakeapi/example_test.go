package fakeapi_test

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/fakeapi"
)

func ExampleStart() {
	ctx := context.Background()
	server, err := fakeapi.Start(ctx, fakeapi.Options{})
	if err != nil {
		panic(err)
	}
	defer server.Close()

	nodes := corev1client.NewForConfigOrDie(server.RESTConfig()).Nodes()
	node, err := nodes.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-0"}}, metav1.CreateOptions{})
	fmt.Println(node.Name, err)
	// Output: node-0 <nil>
}

func ExampleServer_Settle() {
	ctx := context.Background()
	server, err := fakeapi.Start(ctx, fakeapi.Options{})
	if err != nil {
		panic(err)
	}
	defer server.Close()
	client := kubernetes.NewForConfigOrDie(server.RESTConfig())

	labels := map[string]string{"app": "web"}
	web := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(3)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx"}}},
			},
		},
	}
	if _, err := client.AppsV1().Deployments("default").Create(ctx, web, metav1.CreateOptions{}); err != nil {
		panic(err)
	}
	if err := server.Settle(ctx); err != nil {
		panic(err)
	}
	pods, err := client.CoreV1().Pods("default").List(ctx, metav1.ListOptions{LabelSelector: "app=web"})
	if err != nil {
		panic(err)
	}
	fmt.Println(len(pods.Items), "pods,", pods.Items[0].Status.Phase)
	// Output: 3 pods, Pending
}
