package worker_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"k8s.io/client-go/rest"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/worker"
)

const noRoom = "Unschedulable: 0/1 nodes are available: 1 Insufficient cpu."

func inBothProtocols(t *testing.T, test func(t *testing.T, batches bool)) {
	t.Run("batches", func(t *testing.T) { test(t, true) })
	t.Run("plain", func(t *testing.T) { test(t, false) })
}

func TestFillsTheNodesAndStampsThePods(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, batches bool) {
		c, began := newCluster(t), time.Now().UnixMicro()
		c.addNode("small", "4")
		c.addNode("large", "16")
		for i := range 10 {
			c.addPod(fmt.Sprint("p", i))
		}
		c.runWorker(worker.Options{REST: c.proxy(batches, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if (r.URL.Path == apiext.BatchPath) != batches {
				t.Errorf("posted to %s", r.URL.Path)
			}
			server.ServeHTTP(w, r)
		})})
		for i := 10; i < 20; i++ {
			c.addPod(fmt.Sprint("p", i))
		}

		hosted := map[string]int{}
		for i := range 20 {
			pod := c.await(fmt.Sprint("p", i), "on ")
			hosted[pod.Spec.NodeName]++
			s := apiext.ParseStamps(pod.Annotations[apiext.StampsAnnotation])
			inOrder := slices.IsSorted([]int64{began, s.Queued, s.CycleStart, s.CycleEnd, time.Now().UnixMicro()})
			if !inOrder || s.Received != 1 || s.Examined != 2 || s.Attempts != 1 {
				t.Errorf("%s has stamps %#v", pod.Name, s)
			}
		}
		if want := map[string]int{"small": 4, "large": 16}; !maps.Equal(hosted, want) {
			t.Errorf("got %v; want %v", hosted, want)
		}
	})
}

func TestAWaitingPodSaysWhyAndBindsWhenThereIsRoom(t *testing.T) {
	c := newCluster(t)
	c.runWorker(worker.Options{})
	c.addPod("first")
	c.await("first", "Unschedulable: no nodes available to schedule pods")
	c.addNode("tiny", "500m")
	c.await("first", noRoom)
	c.addNode("n", "1")
	c.await("first", "on n")

	c.addPod("second")
	c.await("second", "Unschedulable: 0/2 nodes are available: 2 Insufficient cpu.")
	c.deletePod("first")
	c.await("second", "on n")
}

func TestSurvivesARestartOfTheServer(t *testing.T) {
	c := newCluster(t)
	c.runWorker(worker.Options{})
	c.addNode("n", "2")
	for _, name := range []string{"stays", "leaves"} {
		c.addPod(name)
		c.await(name, "on n")
	}
	c.addPod("waits")
	c.await("waits", noRoom)

	// The pod leaves while the server is at an address that the worker does not know.
	address := c.options.Listen
	c.stop()
	c.options.Listen = ""
	c.start()
	c.deletePod("leaves")
	c.stop()
	c.options.Listen = address
	c.start()

	c.await("waits", "on n")
	c.addPod("surplus")
	c.await("surplus", noRoom)
}

func TestLeavesNoGoroutineOrConnectionBehind(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	before := goleak.IgnoreCurrent()
	config := c.server.RESTConfig()
	config.NextProtos = []string{"h2"} // any difference gives the worker a connection of its own
	stop := c.runWorker(worker.Options{REST: config})
	c.addPod("binds")
	c.addPod("waits")
	c.await("binds", "on n")
	c.await("waits", noRoom)
	stop()
	goleak.VerifyNone(t, before)
}

func TestFollowsItsConfigurationAndWarnsOfTheRest(t *testing.T) {
	c := newCluster(t)
	for i := range 120 {
		c.addNode(fmt.Sprint("n", i), "1")
	}
	var log strings.Builder
	stop := c.runWorker(worker.Options{
		Config: &configv1.KubeSchedulerConfiguration{PercentageOfNodesToScore: new(int32(90)), Parallelism: new(int32(16))},
		Logger: slog.New(slog.NewTextHandler(&log, nil)),
	})
	c.addPod("p")
	if stamps := apiext.ParseStamps(c.await("p", "on ").Annotations[apiext.StampsAnnotation]); stamps.Examined != 108 {
		t.Errorf("examined %d nodes; want 108", stamps.Examined)
	}
	if stop(); !strings.Contains(log.String(), "parallelism has no effect") {
		t.Errorf("no warning in %q", log.String())
	}
}

func TestAFailedStartNamesItsCure(t *testing.T) {
	answering := func(code int) *rest.Config {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
		t.Cleanup(server.Close)
		return &rest.Config{Host: server.URL}
	}
	extenders := &configv1.KubeSchedulerConfiguration{Extenders: make([]configv1.Extender, 1)}
	for want, opts := range map[string]worker.Options{
		"REST is nil":                        {},
		"extenders: not supported":           {REST: answering(http.StatusOK), Config: extenders},
		"check the kubeconfig's token":       {REST: answering(http.StatusUnauthorized)},
		"the roles system:kube-scheduler":    {REST: answering(http.StatusForbidden)},
		"check that it runs at that address": {REST: answering(http.StatusNotFound)},
	} {
		if err := worker.Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAPanicEndsTheWorkerRatherThanHangingIt(t *testing.T) {
	c := newCluster(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	defer func() {
		if got := recover(); got != "broken" || ctx.Err() != nil {
			t.Errorf("recovered %v, with the context's error %v", got, ctx.Err())
		}
	}()
	c.must(worker.Run(ctx, worker.Options{REST: c.server.RESTConfig(), Ready: func() { panic("broken") }}))
}
