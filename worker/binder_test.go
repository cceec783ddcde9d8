package worker_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/worker"
)

// outcomes is a plugin that tells how each binding ended.
type outcomes chan string

func (outcomes) Name() string                           { return "Outcomes" }
func (outcomes) Reserve(*engine.Binding) *engine.Status { return nil }
func (o outcomes) Unreserve(*engine.Binding)            { o <- "undone" }
func (o outcomes) PostBind(*engine.Binding)             { o <- "bound" }

func (o outcomes) expect(t *testing.T, want string) {
	t.Helper()
	select {
	case got := <-o:
		if got != want {
			t.Fatalf("the binding was %s; want %s", got, want)
		}
	case <-time.After(patience):
		t.Fatalf("the binding never ended; want %s", want)
	}
}

// bindThrough has a worker bind the pod p to the node n.
func bindThrough(t *testing.T, batches bool, onBinding interceptor) (*testCluster, outcomes) {
	c, ends := newCluster(t), make(outcomes, 100)
	c.addNode("n", "1")
	c.addPod("p")
	plugin := engine.PluginSpec{New: func(*cluster.Cluster) engine.Plugin { return ends }}
	c.runWorker(worker.Options{REST: c.proxy(batches, onBinding), Plugins: []engine.PluginSpec{plugin}})
	return c, ends
}

func TestARefusedBindingIsReportedAndTriedAgain(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, batches bool) {
		var lifted atomic.Bool
		status := apierrors.NewForbidden(schema.GroupResource{Resource: "pods"}, "p", errors.New("by policy")).Status()
		status.Kind, status.APIVersion = "Status", "v1"
		c, ends := bindThrough(t, batches, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if lifted.Load() {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			if batches {
				_ = json.NewEncoder(w).Encode(apiext.BatchResult{Refused: []apiext.Refusal{{Status: status}}})
				return
			}
			w.WriteHeader(http.StatusForbidden)
			_ = json.NewEncoder(w).Encode(status)
		})
		ends.expect(t, "undone")
		c.await("p", `SchedulerError: running Bind plugin "DefaultBinder": pods "p" is forbidden: by policy`)
		lifted.Store(true)
		c.await("p", "on n")
	})
}

// Undoing such a binding would let another pod take room that may be in use.
func TestABindingOfUnknownOutcomeIsNeverUndone(t *testing.T) {
	for name, fault := range map[string]interceptor{
		"request lost": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
		"answer lost": func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		},
		"timeout after the commit": func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
		},
		"throttled": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothProtocols(t, func(t *testing.T, batches bool) {
				var struck atomic.Bool
				c, ends := bindThrough(t, batches, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
					if struck.Swap(true) {
						server.ServeHTTP(w, r)
					} else {
						fault(w, r, server)
					}
				})
				ends.expect(t, "bound")
				c.await("p", "on n")
			})
		})
	}
}
