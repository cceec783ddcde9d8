package fakeapi_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
)

// coordinator is a client that faults spare.
func (c cluster) coordinator(t *testing.T) rest.Interface {
	client, err := apiwatch.NewClient(c.RESTConfig())
	check(t, err)
	return client
}

func (c cluster) setFaults(t *testing.T, faults ...apiext.Fault) {
	t.Helper()
	check(t, apiwatch.SetFaults(t.Context(), c.coordinator(t), faults))
}

func TestFaultLatencyHoldsOnlyTheChosenWrites(t *testing.T) {
	c := newCluster(t)
	c.setFaults(t, apiext.Fault{Kind: apiext.Latency, Delay: time.Hour, Resources: []string{"pods/binding"}})
	c.create(t, newPod("a"))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	batch := make(chan error)
	go func() {
		batch <- c.core.RESTClient().Post().AbsPath(apiext.BatchPath).Body([]byte(`{"items":[{"namespace":"default","name":"a","node":"n"}]}`)).Do(ctx).Error()
	}()
	for _, err := range []error{c.bind(ctx, "a", "n"), <-batch} {
		if !errors.Is(err, context.DeadlineExceeded) || c.get(t, "a").Spec.NodeName != "" {
			t.Errorf("a binding was not held: %v", err)
		}
	}
	c.setFaults(t, apiext.Fault{Kind: apiext.Latency, Delay: 50 * time.Millisecond})
	began := time.Now()
	if check(t, c.bind(t.Context(), "a", "n")); time.Since(began) < 50*time.Millisecond {
		t.Error("a write was not delayed")
	}
}

func TestFaultThrottleSparesTheCoordinatorAndLeases(t *testing.T) {
	c := newCluster(t)
	client, err := rest.HTTPClientFor(c.RESTConfig())
	check(t, err)
	refused := func(path, agent string) (count int) {
		for range 20 {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.RESTConfig().Host+path, nil)
			check(t, err)
			request.Header.Set("User-Agent", agent)
			response, err := client.Do(request)
			check(t, err)
			check(t, response.Body.Close())
			if response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1" {
				count++
			}
		}
		return count
	}
	c.setFaults(t, apiext.Fault{Kind: apiext.Throttle, QPS: 1})
	if count := refused("/api/v1/pods", "scheduler"); count == 0 || count == 20 {
		t.Errorf("a cap of 1 refused %d of 20 requests", count)
	}
	spared := refused("/api/v1/pods", apiext.CoordinatorAgent) + refused("/apis/coordination.k8s.io/v1/leases", "scheduler") + refused("/readyz", "scheduler")
	if c.setFaults(t); spared+refused("/api/v1/pods", "scheduler") > 0 {
		t.Error("the cap hit what it should spare, or outlasted its end")
	}
}

func TestFaultsStallAndDropOpenWatches(t *testing.T) {
	c := newCluster(t)
	watcher, err := c.pods.Watch(t.Context(), metav1.ListOptions{})
	check(t, err)
	defer watcher.Stop()
	c.setFaults(t, apiext.Fault{Kind: apiext.StallWatches})
	c.create(t, newPod("a"))
	own, err := c.coordinator(t).Get().Resource("pods").Param("watch", "true").Stream(t.Context())
	check(t, err)
	defer own.Close()
	_, err = own.Read(make([]byte, 1))
	check(t, err)
	select {
	case event := <-watcher.ResultChan():
		t.Fatalf("a stalled watch showed %v", event)
	case <-time.After(100 * time.Millisecond):
	}
	c.setFaults(t)
	if pod, _ := (<-watcher.ResultChan()).Object.(*corev1.Pod); pod == nil || pod.Name != "a" {
		t.Fatalf("after the stall came %v", pod)
	}

	c.setFaults(t, apiext.Fault{Kind: apiext.DropWatches, Resources: []string{"pods"}})
	if event, open := <-watcher.ResultChan(); open {
		t.Errorf("a dropped watch showed %v", event)
	}
	if _, err := c.pods.Watch(t.Context(), metav1.ListOptions{}); !apierrors.IsServiceUnavailable(err) {
		t.Errorf("a new watch got %v", err)
	}
	nodes, err := c.core.Nodes().Watch(t.Context(), metav1.ListOptions{})
	check(t, err)
	nodes.Stop()
}

func TestFaultsNeedTheTokenAndSense(t *testing.T) {
	c := newCluster(t)
	stranger, err := apiwatch.NewClient(rest.AnonymousClientConfig(c.RESTConfig()))
	check(t, err)
	if err := apiwatch.SetFaults(t.Context(), stranger, nil); !apierrors.IsUnauthorized(err) {
		t.Errorf("without the token: %v", err)
	}
	for _, fault := range []apiext.Fault{{Kind: "fire"}, {Kind: apiext.Throttle}, {Kind: apiext.Latency}} {
		if err := apiwatch.SetFaults(t.Context(), c.coordinator(t), []apiext.Fault{fault}); !apierrors.IsBadRequest(err) {
			t.Errorf("%+v: %v", fault, err)
		}
	}
}
