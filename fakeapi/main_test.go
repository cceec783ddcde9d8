package fakeapi_test

import (
	"context"
	"crypto/rand"
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/etcd"
)

// sharedEtcd holds a cluster for each test, which is quicker than an etcd for each.
var sharedEtcd []string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "etcd-")
	if err != nil {
		log.Fatal(err)
	}
	socket := filepath.Join(dir, "etcd.sock")
	server, err := etcd.Start(context.Background(), dir, socket)
	if err != nil {
		log.Fatal(err)
	}
	sharedEtcd = []string{"unix://" + socket}
	m.Run()
	if err := errors.Join(server.Close(), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

// cluster is a server with a client of it.
type cluster struct {
	*fakeapi.Server
	client *kubernetes.Clientset
	core   corev1client.CoreV1Interface
	// pods are those of the default namespace.
	pods corev1client.PodInterface
}

func start(t testing.TB, opts fakeapi.Options, contentType string) cluster {
	t.Helper()
	server, err := fakeapi.Start(t.Context(), opts)
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	config := server.RESTConfig()
	// Accepting nothing else keeps the client from falling back to the other format.
	config.ContentType, config.AcceptContentTypes = contentType, contentType
	client := kubernetes.NewForConfigOrDie(config)
	return cluster{server, client, client.CoreV1(), client.CoreV1().Pods(metav1.NamespaceDefault)}
}

func onSharedEtcd(t testing.TB) fakeapi.Options {
	return fakeapi.Options{Etcd: sharedEtcd, EtcdPrefix: t.TempDir(), KeepJournal: true}
}

func newCluster(t testing.TB) cluster {
	t.Helper()
	return start(t, onSharedEtcd(t), runtime.ContentTypeProtobuf)
}

func inBothFormats(t *testing.T, test func(*testing.T, cluster)) {
	for name, contentType := range map[string]string{"json": runtime.ContentTypeJSON, "protobuf": runtime.ContentTypeProtobuf} {
		t.Run(name, func(t *testing.T) { test(t, start(t, onSharedEtcd(t), contentType)) })
	}
}

func newPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}},
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func (c cluster) create(t testing.TB, pod *corev1.Pod) *corev1.Pod {
	t.Helper()
	created, err := c.core.Pods(pod.Namespace).Create(t.Context(), pod, metav1.CreateOptions{})
	check(t, err)
	return created
}

// add creates objects of any kinds, and waits for the controllers.
func (c cluster) add(t testing.TB, objects ...runtime.Object) {
	t.Helper()
	arrivals := make([]fakeapi.Arrival, len(objects))
	for i, object := range objects {
		arrivals[i] = fakeapi.Arrival{Slot: uint64(i), Object: object}
	}
	refusals, err := c.CreateOnce(t.Context(), rand.Text(), arrivals)
	check(t, errors.Join(err, errors.Join(refusals...), c.Settle(t.Context())))
}

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func (c cluster) get(t testing.TB, name string) *corev1.Pod {
	t.Helper()
	pod, err := c.pods.Get(t.Context(), name, metav1.GetOptions{})
	check(t, err)
	return pod
}

func (c cluster) bind(ctx context.Context, pod, node string) error {
	return c.pods.Bind(ctx, &corev1.Binding{ObjectMeta: named(pod), Target: corev1.ObjectReference{Name: node}}, metav1.CreateOptions{})
}

// wantPods lists across namespaces.
func (c cluster) wantPods(t testing.TB, opts metav1.ListOptions, want ...string) {
	t.Helper()
	list, err := c.core.Pods("").List(t.Context(), opts)
	check(t, err)
	var got []string
	for _, pod := range list.Items {
		got = append(got, pod.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("pods with labels %q and fields %q: got %v, want %v", opts.LabelSelector, opts.FieldSelector, got, want)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantReason(t testing.TB, err error, want metav1.StatusReason) {
	t.Helper()
	if got := apierrors.ReasonForError(err); got != want {
		t.Errorf("got %q (%v), want %s", got, err, want)
	}
}
