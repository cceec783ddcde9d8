package runner

import (
	"context"
	"io"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// BenchmarkYardstick runs each yardstick on Podstorm, and then on
// kube-apiserver with kube-scheduler. It fails short of the target.
func BenchmarkYardstick(b *testing.B) {
	for _, name := range []string{"basic", "spread", "anti-affinity"} {
		b.Run(name, func(b *testing.B) { yardstick(b, name) })
	}
}

func yardstick(b *testing.B, name string) {
	const leastRatio, mostMemoryMiB = 10, 1536
	for b.Loop() {
		ours, withEvents := onPodstorm(b, name, profile.Overrides{}), onPodstorm(b, name, profile.Overrides{Events: new(true)})
		theirs := onKubernetes(b, name)
		ratio, memory := ours.PodsPerSecond/theirs.PodsPerSecond, float64(ours.PeakMemoryBytes)/(1<<20)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours.PodsPerSecond, "pods/s")
		b.ReportMetric(withEvents.PodsPerSecond, "with-events-pods/s")
		b.ReportMetric(100*float64(withEvents.Events)/float64(withEvents.Pods.Bound), "%-events-written")
		b.ReportMetric(theirs.PodsPerSecond, "kubernetes-pods/s")
		b.ReportMetric(ratio, "times")
		b.ReportMetric(memory, "MiB")
		if ratio < leastRatio || memory > mostMemoryMiB {
			b.Errorf("%.1f times as fast in %.0f MiB, want %d times in %d MiB", ratio, memory, leastRatio, mostMemoryMiB)
		}
	}
}

// BenchmarkKubeSchedulerOnFakeapi gives kube-scheduler the same work on fakeapi and on kube-apiserver.
func BenchmarkKubeSchedulerOnFakeapi(b *testing.B) {
	const leastRatio = 1.5
	testpeer.Find(b, sweep.KubeScheduler)
	for b.Loop() {
		ours := onPodstorm(b, "basic", profile.Overrides{Pods: new(kubernetesPods), Schedulers: []string{sweep.KubeScheduler}})
		theirs := onKubernetes(b, "basic")
		ratio := ours.PodsPerSecond / theirs.PodsPerSecond
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours.PodsPerSecond, "pods/s")
		b.ReportMetric(theirs.PodsPerSecond, "kubernetes-pods/s")
		if b.ReportMetric(ratio, "times"); ratio < leastRatio {
			b.Errorf("%.0f against %.0f pods/s is %.2f times as fast, want %v", ours.PodsPerSecond, theirs.PodsPerSecond, ratio, leastRatio)
		}
	}
}

// kubernetesPods makes 4,000 with the one that warms up.
const kubernetesPods = 3999

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func onPodstorm(b *testing.B, name string, overrides profile.Overrides) result.Cell {
	p, err := profile.Load(name, overrides)
	must(b, err)
	dir, err := Run(b.Context(), Options{Profile: p, Out: filepath.Join(b.TempDir(), "out"), Progress: io.Discard})
	must(b, err)
	folder, err := result.Open(dir)
	must(b, err)
	cell := folder.Cells[0]
	if !cell.Valid || cell.Pods.Bound != cell.Pods.Offered {
		b.Fatalf("pods %+v, invalid because %q", cell.Pods, cell.InvalidBecause)
	}
	return cell
}

// onKubernetes measures with the same ledger. It offers fewer pods, which
// saves minutes and is no slower, and one more to learn that the scheduler is up.
func onKubernetes(b *testing.B, name string) result.Cell {
	p, err := profile.Load(name, profile.Overrides{Pods: new(kubernetesPods)})
	must(b, err)
	p.Load.Warmup = 1
	cell := result.Cell{Point: p.Cells()[0]}
	s, err := scenario.Build(p, cell.Point)
	must(b, err)
	ctx, cancel := context.WithTimeout(b.Context(), 8*time.Minute)
	defer cancel()

	cluster := realstack.Start(b)
	core := cluster.Client.CoreV1()
	must(b, concurrently(0, len(s.Nodes), func(i int) error {
		_, err := core.Nodes().Create(ctx, s.Nodes[i], metav1.CreateOptions{})
		return err
	}))
	defer cluster.StartScheduler(b, p.SchedulerConfig(cell.Point), nil)()

	ledger := measure.NewLedger(s.Storm)
	watch, err := measure.StartWatch(ctx, cluster.REST, ledger)
	must(b, err)
	var watching errgroup.Group
	watching.Go(func() error { defer cancel(); return watch.Run(ctx) })
	for _, phase := range [][2]int{{0, 1}, {1, s.Storm.Len()}} {
		start := ledger.Now()
		ledger.Offer(phase[0], phase[1], func(int) time.Duration { return start })
		must(b, concurrently(phase[0], phase[1], func(slot int) error {
			pod := s.Storm.Pod(slot)
			_, err := core.Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
			return err
		}))
		for ledger.Tally().InFlight() > 0 && ctx.Err() == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}
	cancel()
	must(b, watching.Wait())
	if ledger.Fill(&cell); cell.Pods.Bound != cell.Pods.Offered {
		b.Fatalf("on Kubernetes: pods %+v", cell.Pods)
	}
	return cell
}

func concurrently(first, end int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(32)
	for i := first; i < end; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
