package runner

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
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
		ours := onPodstorm(b, "basic", forKubeScheduler)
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

// forKubeScheduler offers fewer pods, which saves minutes and is no slower.
var forKubeScheduler = profile.Overrides{Pods: new(4000), Schedulers: []string{sweep.KubeScheduler}}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// onServer runs against an existing server, or on Podstorm's own if that is nil.
func onServer(b *testing.B, server *foreign.Server, name string, overrides profile.Overrides) result.Cell {
	p, err := profile.Load(name, overrides)
	must(b, err)
	dir, err := Run(b.Context(), Options{Profile: p, Server: server, Out: filepath.Join(b.TempDir(), "out"), Progress: io.Discard})
	must(b, err)
	folder, err := result.Open(dir)
	must(b, err)
	cell := folder.Cells[0]
	if !cell.Valid || cell.Pods.Bound != cell.Pods.Offered {
		b.Fatalf("pods %+v, invalid because %q", cell.Pods, cell.InvalidBecause)
	}
	return cell
}

func onPodstorm(b *testing.B, name string, overrides profile.Overrides) result.Cell {
	return onServer(b, nil, name, overrides)
}

func onKubernetes(b *testing.B, name string) result.Cell {
	return onServer(b, connect(b, realstack.Start(b).Kubeconfig), name, forKubeScheduler)
}

func connect(tb testing.TB, file string) *foreign.Server {
	tb.Helper()
	access, err := kubeconfig.Load(file, "")
	must(tb, err)
	server, err := foreign.Connect(tb.Context(), access)
	must(tb, err)
	return server
}
