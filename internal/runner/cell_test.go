package runner

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestMain(m *testing.M) {
	roles.ServeIfChild()
	os.Exit(m.Run())
}

// child is the process of a role's first member. What is done to it, the cell has not asked for.
func (t *topology) child(role string) incarnation { return t.members(role)[0].running() }

func (t *topology) client() *kubernetes.Clientset {
	access, err := kubeconfig.Load(t.kubeconfig(), "")
	if err != nil {
		panic(err)
	}
	access.REST.QPS = -1
	return kubernetes.NewForConfigOrDie(access.REST)
}

// runSmall runs one cell of 200 nodes, which hold 8,000 pods, and calls meddle beside its storm.
func runSmall(t *testing.T, pods int, rate sweep.Rate, meddle func(*topology)) result.Cell {
	t.Helper()
	p, err := profile.Load("testdata/small.yaml", profile.Overrides{Pods: &pods, Rates: []sweep.Rate{rate}})
	if err != nil {
		t.Fatal(err)
	}
	opts := Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard}
	var meddling sync.WaitGroup
	defer meddling.Wait()
	if meddle != nil {
		opts.onStorm = func(t *topology) { meddling.Go(func() { meddle(t) }) }
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dir, err := Run(ctx, opts)
	if err != nil {
		t.Fatal(err)
	}
	folder, err := result.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder.Cells[0]
}

func wantInvalid(t *testing.T, cell result.Cell, reason string) {
	t.Helper()
	if cell.Valid || !strings.Contains(strings.Join(cell.InvalidBecause, "\n"), reason) {
		t.Errorf("valid %v because %q, want invalid for %q", cell.Valid, cell.InvalidBecause, reason)
	}
}

func TestACellAccountsForEveryPodStageAndRole(t *testing.T) {
	cell := runSmall(t, 3000, sweep.Max, nil)
	if !cell.Valid || !cell.Saturated || cell.Violations != 0 || cell.Pods != (result.Pods{Offered: 3000, Bound: 3000}) {
		t.Fatalf("valid %v %q, saturated %v, findings %q, pods %+v", cell.Valid, cell.InvalidBecause, cell.Saturated, cell.Findings, cell.Pods)
	}
	if cell.NodesSought != 100 || cell.NodesExamined == nil || *cell.NodesExamined != 100 {
		t.Errorf("sought %d nodes and examined %v, want 100 of both", cell.NodesSought, cell.NodesExamined)
	}
	if len(cell.Stages) != 5 || slices.ContainsFunc(cell.Stages, func(s result.Stage) bool { return s.Coverage < 0.99 }) {
		t.Errorf("stages %+v", cell.Stages)
	}
	var roles []string
	for _, role := range cell.Roles {
		if role.PeakMemoryBytes > 0 {
			roles = append(roles, role.Name)
		}
	}
	if slices.Sort(roles); !slices.Equal(roles, []string{"etcd", "fakeapi", "loadgen", "nats", "schedworker"}) {
		t.Errorf("measured the roles %q", roles)
	}
}

// A harness that starts the clock when a pod is accepted, or that waits for
// one pod before it sends the next, would hide nearly all of this stall.
func TestAFrozenAPIServerShowsInP99(t *testing.T) {
	cell := runSmall(t, 800, 200, func(top *topology) {
		api := top.child(roles.API.Name)
		time.Sleep(time.Second / 2)
		if err := api.Signal(syscall.SIGSTOP); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Second)
		if err := api.Signal(syscall.SIGCONT); err != nil {
			t.Error(err)
		}
	})
	if cell.Pods.Bound != 800 || cell.Violations != 0 {
		t.Fatalf("pods %+v, findings %q", cell.Pods, cell.Findings)
	}
	// A quarter of the pods arrive during the second, and wait out what is left
	// of it: the worst 1% for 960 ms or more, and the worst 10% for 600 ms.
	if l := cell.LatencyMs; l.P99 < 900 || l.P90 < 550 || l.P50 > l.P99/2 {
		t.Errorf("latency %+v, want the stall in p99 and p90, and not in p50", l)
	}
}

func TestPodsThatCannotFitEndTheCellWithTheirReason(t *testing.T) {
	cell := runSmall(t, 8200, sweep.Max, nil)
	if want := (result.Pods{Offered: 8200, Bound: 7980, Unschedulable: 220}); !cell.Valid || cell.Pods != want {
		t.Fatalf("invalid because %q, pods %+v, want %+v", cell.InvalidBecause, cell.Pods, want)
	}
	if len(cell.Waiting) != 1 || !strings.Contains(cell.Waiting[0].Reason, "0/200 nodes are available: 200 Insufficient cpu.") {
		t.Errorf("waiting %+v", cell.Waiting)
	}
	if cell.LatencyMs.P99 != result.Never {
		t.Errorf("p99 is %v ms, though more than 1%% of the pods never bound", cell.LatencyMs.P99)
	}
}

func TestALostComponentMakesTheCellInvalid(t *testing.T) {
	for _, role := range []string{roles.Etcd.Name, roles.NATS.Name, roles.API.Name, roles.Worker.Name} {
		t.Run(role, func(t *testing.T) {
			cell := runSmall(t, 40_000, 2000, func(top *topology) {
				time.Sleep(100 * time.Millisecond)
				if err := top.child(role).Signal(os.Kill); err != nil {
					t.Error(err)
				}
			})
			if wantInvalid(t, cell, role+" ended"); cell.Violations > 0 {
				t.Errorf("pods on their way are held against the scheduler: %q", cell.Findings)
			}
		})
	}
}

func TestAHungSchedulerEndsTheCell(t *testing.T) {
	cell := runSmall(t, 400, 200, func(top *topology) {
		if err := top.child(roles.Worker.Name).Signal(syscall.SIGSTOP); err != nil {
			t.Error(err)
		}
	})
	wantInvalid(t, cell, "no pod was bound or refused for 3s")
	if cell.Pods.Pending == 0 || cell.Violations != 0 {
		t.Errorf("pods %+v, findings %q", cell.Pods, cell.Findings)
	}
}

func TestAFailedAuditMakesTheCellInvalid(t *testing.T) {
	cell := runSmall(t, 400, 200, func(top *topology) {
		stray := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "stray"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}},
		}
		pods := top.client().CoreV1().Pods("default")
		if _, err := pods.Create(t.Context(), stray, metav1.CreateOptions{}); err != nil {
			t.Error(err)
		}
	})
	wantInvalid(t, cell, "the audit found")
	if cell.Violations != 1 || !strings.Contains(cell.Findings[0], "stray") {
		t.Errorf("%d violations: %q", cell.Violations, cell.Findings)
	}
}

func TestEventsThatWereWrittenAreCounted(t *testing.T) {
	p, err := profile.Load("testdata/small.yaml", profile.Overrides{Pods: new(50), Events: new(true)})
	must(t, err)
	awaitEvents := func(top *topology) {
		events := top.client().CoreV1().Events("")
		for written, deadline := 0, time.Now().Add(time.Minute); written < 70 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			list, err := events.List(t.Context(), metav1.ListOptions{})
			must(t, err)
			written = len(list.Items)
		}
	}
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, afterStorm: awaitEvents})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	if cell := folder.Cells[0]; cell.Events != 70 || warns(cell, "unwritten") {
		t.Errorf("%d events for 50 pods and 20 of warm-up; warnings %q", cell.Events, cell.Warnings)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
