package runner

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// runThrough runs a small storm at a fixed rate, with front between loadgen and the server.
func runThrough(t *testing.T, cluster *realstack.Cluster, front func(w http.ResponseWriter, r *http.Request, server http.Handler)) *result.Folder {
	view, stop := cluster.Behind(t, func(server *httputil.ReverseProxy) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.UserAgent() == "podstorm" {
				front(w, r, server)
			} else {
				server.ServeHTTP(w, r)
			}
		})
	})
	defer stop()
	overrides := smallBasic()
	overrides.Rates = []sweep.Rate{100}
	folder, err := runAgainst(t, view.Kubeconfig, "basic", overrides, nil)
	must(t, err)
	// A loaded machine may make the generator late, which is not what these tests are about.
	if cell := &folder.Cells[0]; len(cell.InvalidBecause) == 1 && strings.Contains(cell.InvalidBecause[0], "generator fell behind") {
		cell.Valid = true
	}
	return folder
}

func createsPod(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pods")
}

// watchesPods passes over the watch of the cluster's own.
func watchesPods(r *http.Request) bool {
	query := r.URL.Query()
	return query.Has("watch") && strings.HasSuffix(r.URL.Path, "/pods") && !strings.HasPrefix(query.Get("labelSelector"), "podstorm.io/run!=")
}

func TestTroubleOnAnExistingServer(t *testing.T) {
	cluster := realstack.StartStock(t)
	core, whole := cluster.Client.CoreV1(), result.Pods{Offered: 60, Bound: 60}

	t.Run("refusals, lost answers and closed watches are outlasted", func(t *testing.T) {
		var writes, watches atomic.Int64
		folder := runThrough(t, cluster, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if watchesPods(r) {
				if watches.Add(1); !strings.HasPrefix(r.URL.Query().Get("labelSelector"), "podstorm.io/run=") {
					t.Errorf("%s is not kept to the run", r.URL)
				}
				ctx, cancel := context.WithTimeout(r.Context(), 200*time.Millisecond)
				defer cancel()
				r = r.WithContext(ctx)
			}
			turn := int64(-1)
			if createsPod(r) || r.URL.Path == "/api/v1/nodes" && r.Method == http.MethodPost {
				turn = writes.Add(1) % 5
			}
			switch turn {
			case 0:
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			case 1:
				server.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			default:
				server.ServeHTTP(w, r)
			}
		})
		wantPods(t, folder, 1, whole)
		if cell := folder.Cells[0]; !warns(cell, "tried again") || cell.LatencyMs.Max < 1000 || watches.Load() < 2 {
			t.Errorf("warnings %q, latency %+v, %d watches", cell.Warnings, cell.LatencyMs, watches.Load())
		}
	})

	t.Run("the storm does not wait for answers", func(t *testing.T) {
		var open atomic.Int64
		all := make(chan struct{})
		folder := runThrough(t, cluster, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if createsPod(r) {
				if open.Add(1) == int64(whole.Offered) {
					close(all)
				}
				select {
				case <-all:
				case <-r.Context().Done():
				}
			}
			server.ServeHTTP(w, r)
		})
		// The first pod was held until the last, 590 ms later, had been sent.
		if wantPods(t, folder, 1, whole); folder.Cells[0].LatencyMs.Max < 590 {
			t.Errorf("latency %+v", folder.Cells[0].LatencyMs)
		}
	})

	t.Run("a gap is invalid", func(t *testing.T) {
		var watches atomic.Int64
		cell := runThrough(t, cluster, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if !watchesPods(r) {
				server.ServeHTTP(w, r)
			} else if watches.Add(1) > 1 {
				w.WriteHeader(http.StatusGone)
			}
		}).Cells[0]
		wantInvalid(t, cell, "watch missed events of pods")
	})

	for reason, meddle := range map[string]func() error{
		"put the taint stop on nodes/node-00001": func() error {
			patch := `[{"op": "add", "path": "/spec/taints/-", "value": {"key": "stop", "effect": "NoSchedule"}}]`
			_, err := core.Nodes().Patch(t.Context(), "node-00001", types.JSONPatchType, []byte(patch), metav1.PatchOptions{})
			return err
		},
		"late has joined": func() error {
			_, err := core.Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "late"}}, metav1.CreateOptions{})
			return err
		},
	} {
		t.Run("meddling is not held against the scheduler", func(t *testing.T) {
			folder, err := runAgainst(t, cluster.Kubeconfig, "basic", smallBasic(), func(*topology) { must(t, meddle()) })
			must(t, err)
			if wantInvalid(t, folder.Cells[0], reason); folder.Cells[0].Violations > 0 {
				t.Errorf("findings %q", folder.Cells[0].Findings)
			}
		})
	}

	t.Run("the audit finds a wrong binding", func(t *testing.T) {
		path := writeFile(t, "p.yaml", `
cluster: {pools: [{name: node, nodes: 1, resources: {cpu: 1}}]}
templates: {big: {kind: Pod, spec: {containers: [{name: main, image: pause, resources: {requests: {cpu: 2}}}]}}}
workloads: [{template: big}]
load: {pods: 1, warmup: 1}`)
		folder, err := runAgainst(t, cluster.Kubeconfig, path, profile.Overrides{}, func(*topology) {
			waiting, err := core.Pods("").List(t.Context(), metav1.ListOptions{})
			must(t, err)
			pod := waiting.Items[0]
			binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: "node-00000"}}
			must(t, core.Pods(pod.Namespace).Bind(t.Context(), binding, metav1.CreateOptions{}))
		})
		must(t, err)
		if cell := folder.Cells[0]; cell.Valid || len(cell.Findings) != 1 || !strings.HasPrefix(cell.Findings[0], "over capacity") {
			t.Errorf("invalid because %q: %q", cell.InvalidBecause, cell.Findings)
		}
	})

	t.Run("missing permissions are listed", func(t *testing.T) {
		file, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
		must(t, err)
		file.AuthInfos["real"].Impersonate = "system:kube-scheduler"
		path := writeFile(t, "kubeconfig", "")
		must(t, clientcmd.WriteToFile(*file, path))
		_, err = runAgainst(t, path, "basic", smallBasic(), nil)
		wantError(t, err, "grant them", "nodes: create, delete, patch, update")
	})
}
