// Package resulttest makes synthetic result folders for tests. Its figures are invented.
package resulttest

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Sweep lists the values on each axis. An axis left empty has one ordinary value.
type Sweep struct {
	Schedulers                  []string
	Workers, Nodes, Percentages []int
	Rates                       []sweep.Rate
	Repeats                     int
}

// Run returns a run that plans every combination.
func (s Sweep) Run() result.Run {
	points := []sweep.Point{{Scheduler: sweep.Schedworker, Nodes: 5000, Workers: 1}}
	points = cross(points, s.Schedulers, func(p *sweep.Point, v string) { p.Scheduler = v })
	points = cross(points, s.Workers, func(p *sweep.Point, v int) { p.Workers = v })
	points = cross(points, s.Nodes, func(p *sweep.Point, v int) { p.Nodes = v })
	points = cross(points, s.Percentages, func(p *sweep.Point, v int) { p.Percentage = v })
	points = cross(points, s.Rates, func(p *sweep.Point, v sweep.Rate) { p.Rate = v })
	repeats := make([]int, s.Repeats)
	for i := range repeats {
		repeats[i] = i
	}
	return result.Run{
		Profile: "synthetic", Description: "Invented figures, for tests.", Seed: 7, Started: started,
		Command:  []string{"loadgen", "run", "my profile.yaml"},
		Versions: result.Versions{Podstorm: "v0.0.0", Go: "go1.26.0", Etcd: "3.7.4", NATS: "2.15.3"},
		Machine:  result.Machine{OS: "linux", Arch: "amd64", CPU: "Example(R) 9000 CPU @ 2.90GHz", Cores: 2, MemoryBytes: 8 << 30},
		Planned:  cross(points, repeats, func(p *sweep.Point, v int) { p.Repeat = v }),
	}
}

var started = time.Date(2026, 3, 4, 5, 6, 7, 250e6, time.UTC)

func cross[T any](points []sweep.Point, values []T, set func(*sweep.Point, T)) []sweep.Point {
	if len(values) == 0 {
		return points
	}
	var crossed []sweep.Point
	for _, point := range points {
		for _, value := range values {
			set(&point, value)
			crossed = append(crossed, point)
		}
	}
	return crossed
}

// Sample is a cell with its histograms.
type Sample struct {
	result.Cell
	Histograms result.Histograms
}

// Folder saves a simulated storm for each planned cell, after edit if not nil, and opens the result.
func Folder(t testing.TB, run result.Run, edit func(*Sample)) *result.Folder {
	t.Helper()
	w, err := result.Create(filepath.Join(t.TempDir(), "result"), run, []byte("name: synthetic\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, point := range slices.Backward(run.Planned) {
		sample := Storm(point, 2000, 0)
		if edit != nil {
			edit(&sample)
		}
		if err := w.Add(sample.Cell, sample.Histograms); err != nil {
			t.Fatal(err)
		}
	}
	return Open(t, w.Dir())
}

// Open opens a folder or ends the test.
func Open(t testing.TB, dir string) *result.Folder {
	t.Helper()
	f, err := result.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Invalidate marks the cell invalid.
func (s *Sample) Invalidate(reasons ...string) { s.Valid, s.InvalidBecause = false, reasons }

// SetPodsPerSecond changes the throughput of a cell that bound pods, and its length to match.
func (s *Sample) SetPodsPerSecond(rate float64) {
	s.PodsPerSecond, s.Seconds = rate, float64(s.Pods.Bound)/rate
}
