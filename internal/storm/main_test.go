package storm

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a stream on NATS, and an etcd behind a proxy.
type rig struct {
	*testing.T
	stream  *Stream
	notices chan Notice
	etcd    []string
	// toEtcd holds back all that is sent to etcd while it is locked.
	toEtcd sync.RWMutex
}

func newRig(t *testing.T) *rig {
	nats, err := bus.Start(t.TempDir())
	check(t, err)
	t.Cleanup(nats.Close)
	return newRigOn(t, nats.URL())
}

func newRigOn(t *testing.T, addresses string) *rig {
	js, err := bus.Access{URL: addresses}.Connect(t.Context())
	check(t, err)
	t.Cleanup(js.Conn().Close)

	r := &rig{T: t, notices: make(chan Notice, 100)}
	r.stream, err = Open(t.Context(), js, "test")
	check(t, err)
	check(t, r.stream.OnNotice(func(notice Notice) {
		select {
		case r.notices <- notice:
		default:
		}
	}))
	r.etcd = []string{r.proxy(startEtcd(t))}
	return r
}

func startEtcd(t *testing.T) (socket string) {
	// The folders of t.TempDir can be too long for a socket.
	dir, err := os.MkdirTemp("", "etcd-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	socket = filepath.Join(dir, "etcd.sock")
	server, err := etcd.Start(t.Context(), dir, socket)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return socket
}

func (r *rig) proxy(socket string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(r.T, err)
	r.Cleanup(func() { check(r.T, listener.Close()) })
	relay := func(to net.Conn, from io.Reader) {
		defer to.Close()
		_, _ = io.Copy(to, from)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("unix", socket); err == nil {
				go relay(server, gatedReader{client, &r.toEtcd})
				go relay(client, server)
			}
		}
	}()
	return listener.Addr().String()
}

type gatedReader struct {
	io.Reader
	gate *sync.RWMutex
}

func (g gatedReader) Read(buffer []byte) (int, error) {
	n, err := g.Reader.Read(buffer)
	g.gate.RLock()
	defer g.gate.RUnlock()
	return n, err
}

func (r *rig) startServer() *fakeapi.Server {
	server, err := fakeapi.Start(r.Context(), fakeapi.Options{Etcd: r.etcd})
	check(r.T, err)
	r.Cleanup(func() { check(r.T, server.Close()) })
	return server
}

func (r *rig) consume(server *fakeapi.Server) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan error, 1)
	go func() { ended <- r.stream.Consume(ctx, server) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.Error(err)
		}
	})
	r.Cleanup(stop)
	return stop
}

func (r *rig) publish(storm string, objects ...Object) {
	check(r.T, r.stream.Publish(storm, slices.All(objects)))
}

func (r *rig) empty() bool {
	empty, err := r.stream.Empty(r.Context())
	check(r.T, err)
	return empty
}

func (r *rig) awaitEmpty() {
	for !r.empty() {
		time.Sleep(5 * time.Millisecond)
	}
}

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}},
	}
}

func numberedPods(count int) []Object {
	pods := make([]Object, count)
	for i := range pods {
		pods[i] = newPod(fmt.Sprint("pod-", i))
	}
	return pods
}

func clientOf(server *fakeapi.Server) *corev1client.CoreV1Client {
	return corev1client.NewForConfigOrDie(server.RESTConfig())
}

func (r *rig) wantPods(server *fakeapi.Server, want int) []corev1.Pod {
	r.Helper()
	list, err := clientOf(server).Pods("").List(r.Context(), metav1.ListOptions{})
	if check(r.T, err); len(list.Items) != want {
		r.Fatalf("there are %d pods, want %d", len(list.Items), want)
	}
	return list.Items
}
