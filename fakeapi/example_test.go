package fakeapi_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
