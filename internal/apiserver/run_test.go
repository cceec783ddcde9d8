package apiserver_test

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/storm"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns a client of a ready server, and where Run's result will arrive.
func run(ctx context.Context, t *testing.T, cfg apiserver.Config) (*corev1client.CoreV1Client, <-chan error) {
	t.Helper()
	ready, ended := make(chan *fakeapi.Server, 1), make(chan error, 1)
	go func() {
		ended <- apiserver.Run(ctx, cfg, func(server *fakeapi.Server) error { ready <- server; return nil })
	}()
	select {
	case server := <-ready:
		return corev1client.NewForConfigOrDie(server.RESTConfig()), ended
	case err := <-ended:
		t.Fatalf("the server ended before it was ready: %v", err)
		return nil, nil
	}
}

func startEtcd(t *testing.T) []string {
	t.Helper()
	// The folders of t.TempDir can be too long for a socket.
	dir, err := os.MkdirTemp("", "etcd-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	socket := filepath.Join(dir, "etcd.sock")
	server, err := etcd.Start(t.Context(), dir, socket)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return []string{"unix://" + socket}
}

func pods(count int) iter.Seq2[int, storm.Object] {
	return func(yield func(int, storm.Object) bool) {
		for slot := range count {
			pod := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("pod-", slot)},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}},
			}
			if !yield(slot, pod) {
				return
			}
		}
	}
}

func TestAStormIsCreatedWatchedAndBound(t *testing.T) {
	nats, err := bus.Start(t.TempDir())
	check(t, err)
	defer nats.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client, ended := run(ctx, t, apiserver.Config{Options: fakeapi.Options{Etcd: startEtcd(t)}, Bus: bus.Access{URL: nats.URL()}, Stream: "test"})
	watcher, err := client.Pods("").Watch(ctx, metav1.ListOptions{})
	check(t, err)
	defer watcher.Stop()

	js, err := bus.Access{URL: nats.URL()}.Connect(ctx)
	check(t, err)
	defer js.Conn().Close()
	stream, err := storm.Open(ctx, js, "test")
	check(t, err)
	const count = 600
	check(t, stream.Publish("pods", pods(count)))
	next := func() *corev1.Pod { return (<-watcher.ResultChan()).Object.(*corev1.Pod) }
	for slot := range count {
		if got, want := next().Name, fmt.Sprint("pod-", slot); got != want {
			t.Fatalf("saw %s, want %s", got, want)
		}
	}
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "pod-7"}, Target: corev1.ObjectReference{Name: "node"}}
	check(t, client.Pods("default").Bind(ctx, binding, metav1.CreateOptions{}))
	if pod := next(); pod.Name != "pod-7" || pod.Spec.NodeName != "node" {
		t.Errorf("saw %s on %q, want pod-7 on node", pod.Name, pod.Spec.NodeName)
	}
	cancel()
	check(t, <-ended)
}

func TestAFencedServerEnds(t *testing.T) {
	cfg := apiserver.Config{Options: fakeapi.Options{Etcd: startEtcd(t)}}
	first, firstEnded := run(t.Context(), t, cfg)
	second, err := fakeapi.Start(t.Context(), cfg.Options)
	check(t, err)
	defer second.Close()

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}}
	if _, err := first.Nodes().Create(t.Context(), node, metav1.CreateOptions{}); err == nil {
		t.Fatal("the first server still writes")
	}
	if err := <-firstEnded; err == nil || !strings.Contains(err.Error(), "taken over") {
		t.Errorf("the first server ended with %v, want the takeover named", err)
	}
}
