package gotest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podstorm/podstorm/fakeapi"
)

// newCluster lasts until the end of the test.
func newCluster(t *testing.T) kubernetes.Interface {
	t.Helper()
	server, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return kubernetes.NewForConfigOrDie(server.RESTConfig())
}

func TestEvacuateEmptiesOneNode(t *testing.T) {
	t.Parallel()
	client := newCluster(t)
	pods := client.CoreV1().Pods("default")
	for _, node := range []string{"old", "new"} {
		if _, err := client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}}, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "on-" + node},
			Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "web", Image: "nginx"}}},
		}
		if _, err := pods.Create(t.Context(), pod, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
	}

	if err := Evacuate(t.Context(), client, "old"); err != nil {
		t.Fatal(err)
	}

	left, err := pods.List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if len(left.Items) != 1 || left.Items[0].Name != "on-new" {
		t.Errorf("got %v, want only the pod on the other node", left.Items)
	}
}
