package bench

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

const mebibyte = 1 << 20

var soak = flag.Duration("soak", 30*time.Minute, "how long BenchmarkSoak churns")

// BenchmarkGrowth holds that a pod costs no more time or memory in a storm ten times as long.
func BenchmarkGrowth(b *testing.B) {
	with := func(pods int) result.Cell { return onPodstorm(b, "basic", profile.Overrides{Pods: &pods}) }
	bytesPerPod := func(from, to result.Cell) float64 {
		return (float64(to.PeakMemoryBytes) - float64(from.PeakMemoryBytes)) / float64(to.Pods.Bound-from.Pods.Bound)
	}
	for b.Loop() {
		var t table
		for range *rounds {
			small, middle, large := with(15_000), with(82_500), with(150_000)
			t.note("pods/s: 150,000 / 15,000 pods", large.PodsPerSecond, small.PodsPerSecond, target{0.75, 1.25})
			t.note("memory, MiB: 150,000 / 15,000 pods", float64(large.PeakMemoryBytes)/mebibyte, float64(small.PeakMemoryBytes)/mebibyte, target{most: 10})
			t.note("bytes for one more pod: second / first half of the way", bytesPerPod(middle, large), bytesPerPod(small, middle), target{most: 1.25})
		}
		t.judge(b)
	}
}

// BenchmarkMemory holds each yardstick to what a small CI runner has to spare.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		var t table
		for _, name := range []string{"basic", "spread", "anti-affinity"} {
			t.note(name+", MiB: peak / 1.5 GiB", float64(onPodstorm(b, name, profile.Overrides{}).PeakMemoryBytes)/mebibyte, 1536, target{most: 1})
		}
		t.judge(b)
	}
}

// BenchmarkLargest runs and audits a million pods on 100,000 nodes.
func BenchmarkLargest(b *testing.B) {
	for b.Loop() {
		cell, samples := measureSampled(b, load(b, "basic", profile.Overrides{Nodes: []int{100_000}, Pods: new(1_000_000)}))
		var t table
		t.add("RSS of all processes, MiB: peak / 12 GiB", peak(b, samples, func(s sample) float64 { return s.sum(residentBytes) })/mebibyte, 12<<10, target{most: 1})
		t.add("seconds: storm / with setup and audit", cell.Seconds, time.Since(cell.Started).Seconds(), target{})
		t.judge(b)
		b.ReportMetric(cell.PodsPerSecond, "pods/s")
		b.ReportMetric(peak(b, samples, func(s sample) float64 { return s.sum(etcdFileBytes) })/mebibyte, "etcd-MiB")
	}
}

// BenchmarkSoak churns a cluster of 5,000 nodes, and holds the peaks of the last third to those of the middle one.
func BenchmarkSoak(b *testing.B) {
	level := target{most: 1.1}
	for b.Loop() {
		p := load(b, "churn", profile.Overrides{Nodes: []int{5000}})
		p.Load.Duration.Duration = *soak
		cell, samples := measureSampled(b, p)
		// The audit follows, once the scheduler has stopped.
		samples = slices.DeleteFunc(samples, func(s sample) bool { return s.metrics["schedworker"] == nil })
		samples = samples[:len(samples)-2]
		middle, last := samples[len(samples)/3:2*len(samples)/3], samples[2*len(samples)/3:]

		var t table
		compare := func(name string, of func(sample) float64) {
			t.add(name+": last / middle third", peak(b, last, of), peak(b, middle, of), level)
		}
		for _, name := range processes {
			compare(name+"'s RSS, MiB", func(s sample) float64 { return s.metrics[name][residentBytes] / mebibyte })
		}
		compare("goroutines", func(s sample) float64 { return s.sum(goroutines) })
		compare("etcd's file, MiB", func(s sample) float64 { return s.sum(etcdFileBytes) / mebibyte })
		t.judge(b)
		b.ReportMetric(float64(cell.Pods.Bound), "pods")
		b.ReportMetric(float64(cell.LatencyMs.P99), "p99-ms")
	}
}
