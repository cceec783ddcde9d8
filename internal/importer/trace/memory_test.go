package trace

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/importer"
)

// writeTrace gives each row its own requests, and a random time.
func writeTrace(t testing.TB, rows int) string {
	path := filepath.Join(t.TempDir(), "pods.csv")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(out, "arrival,lifetime,cpu,memory")
	for i := range rows {
		fmt.Fprintf(out, "%d,%d,%dm,%dKi\n", random.IntN(1e6), random.IntN(1e6), 1+random.IntN(4000), 1024+i)
	}
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return path
}

// peakHeap is the most bytes that were alive at any of many collections, while a trace was imported, checked and saved.
func peakHeap(t testing.TB, path string) float64 {
	done, peak := make(chan struct{}), make(chan uint64)
	defer func() { <-peak }()
	go func() {
		defer close(peak)
		live, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for {
			runtime.GC()
			metrics.Read(live)
			most = max(most, live[0].Value.Uint64())
			select {
			case peak <- most:
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
		}
	}()
	defer close(done)
	dir := t.TempDir()
	out, err := importer.Open(filepath.Join(dir, "p.yaml"), false)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Discard()
	name, rows, err := out.Beside(".csv")
	if err != nil {
		t.Fatal(err)
	}
	draft, err := Import(t.Context(), Options{Pods: path, Scratch: dir}, name, rows)
	if err == nil {
		_, err = out.Save(draft)
	}
	if err != nil {
		t.Fatal(err)
	}
	return float64(<-peak)
}

// BenchmarkImportMemory reports the live heap of a million rows as a multiple of that of ten thousand.
func BenchmarkImportMemory(b *testing.B) {
	small, large := writeTrace(b, 10_000), writeTrace(b, 1_000_000)
	var few, many float64
	for b.Loop() {
		few, many = peakHeap(b, small), peakHeap(b, large)
	}
	b.ReportMetric(few/(1<<20), "MiB-10k")
	b.ReportMetric(many/(1<<20), "MiB-1M")
	b.ReportMetric(many/few, "1M/10k")
}
