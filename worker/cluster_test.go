package worker_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/worker"
)

// patience only keeps a broken test from hanging.
const patience = time.Minute

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// testCluster is a fakeapi of the test's own.
type testCluster struct {
	t       *testing.T
	options fakeapi.Options
	server  *fakeapi.Server
	config  *rest.Config
	all     *kubernetes.Clientset
	api     corev1client.CoreV1Interface
}

func newCluster(t *testing.T) *testCluster {
	c := &testCluster{t: t, options: fakeapi.Options{DataDir: t.TempDir()}}
	c.start()
	t.Cleanup(c.stop)
	c.options.Listen = strings.TrimPrefix(c.server.URL(), "https://")
	return c
}

func (c *testCluster) start() {
	var err error
	c.server, err = fakeapi.Start(c.t.Context(), c.options)
	c.must(err)
	c.connect(c.server.RESTConfig())
}

func (c *testCluster) connect(config *rest.Config) {
	all, err := kubernetes.NewForConfig(config)
	c.must(err)
	c.config, c.all, c.api = config, all, all.CoreV1()
}

func (c *testCluster) stop() { c.must(c.server.Close()) }

func (c *testCluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// runWorker returns once the worker is ready. It stops with the test, or when told to.
func (c *testCluster) runWorker(opts worker.Options) (stop func()) {
	if opts.REST == nil {
		opts.REST = c.config
	}
	ctx, cancel := context.WithCancel(c.t.Context())
	ready, ended := make(chan struct{}), make(chan struct{})
	opts.Ready = func() { close(ready) }
	go func() {
		defer close(ended)
		if err := worker.Run(ctx, opts); err != nil {
			c.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-ended }
	c.t.Cleanup(stop)
	select {
	case <-ready:
	case <-ended:
		c.t.FailNow()
	}
	return stop
}

// interceptor sees a request on its way to the server.
type interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// proxy leads to the server. Without batches, it looks like one that has no extensions.
func (c *testCluster) proxy(batches bool, onBinding interceptor) *rest.Config {
	return c.intercept(batches, onBinding, func(r *http.Request) bool {
		return r.URL.Path == apiext.BatchPath || strings.HasSuffix(r.URL.Path, "/binding")
	})
}

func (c *testCluster) intercept(batches bool, handle interceptor, wanted func(*http.Request) bool) *rest.Config {
	target, err := url.Parse(c.config.Host)
	c.must(err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport, err = rest.TransportFor(c.config)
	c.must(err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !batches && strings.HasPrefix(r.URL.Path, apiext.GroupPath):
			http.NotFound(w, r)
		case wanted(r):
			handle(w, r, server)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	c.t.Cleanup(front.Close)
	return &rest.Config{Host: front.URL}
}

func (c *testCluster) addNode(name, cpu string) {
	c.t.Helper()
	_, err := c.api.Nodes().Create(c.t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}},
		Status:     corev1.NodeStatus{Capacity: corev1.ResourceList{"cpu": resource.MustParse(cpu), "pods": resource.MustParse("110")}},
	}, metav1.CreateOptions{})
	c.must(err)
}

// addPod creates a pod of one CPU that asks for stamps.
func (c *testCluster) addPod(name string, edits ...func(*corev1.PodSpec)) {
	c.t.Helper()
	requests := corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1")}}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{apiext.StampsAnnotation: apiext.Stamps{Received: 1}.String()}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause", Resources: requests}}},
	}
	for _, edit := range edits {
		edit(&pod.Spec)
	}
	_, err := c.pods().Create(c.t.Context(), pod, metav1.CreateOptions{})
	c.must(err)
}

func (c *testCluster) deletePod(name string) {
	c.t.Helper()
	c.must(c.pods().Delete(c.t.Context(), name, *metav1.NewDeleteOptions(0)))
}

func (c *testCluster) pods() corev1client.PodInterface { return c.api.Pods(metav1.NamespaceDefault) }

// await returns the pod once its state, "on NODE" or "REASON: MESSAGE", starts with want.
func (c *testCluster) await(name, want string) *corev1.Pod {
	c.t.Helper()
	return eventually(c, "pod "+name+" to be "+want, func() (*corev1.Pod, bool) {
		pod := c.pod(name)
		return pod, strings.HasPrefix(stateOf(pod), want)
	})
}

func (c *testCluster) pod(name string) *corev1.Pod {
	c.t.Helper()
	pod, err := c.pods().Get(c.t.Context(), name, metav1.GetOptions{})
	c.must(err)
	return pod
}

// eventually returns what look sees once it is satisfied.
func eventually[T any](c *testCluster, awaited string, look func() (T, bool)) T {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if seen, ok := look(); ok {
			return seen
		} else if time.Now().After(deadline) {
			c.t.Fatalf("waited for %s; last saw %v", awaited, seen)
		}
	}
}

func stateOf(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Reason + ": " + condition.Message
		}
	}
	if pod.Spec.NodeName != "" {
		return "on " + pod.Spec.NodeName
	}
	return "new"
}
