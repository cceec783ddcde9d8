package result

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Setting is a point of the sweep with its repeats combined. Every figure
// comes from the valid repeats alone, and is zero or nil without one.
type Setting struct {
	// Point has Repeat 0.
	sweep.Point
	Planned        int
	Valid, Invalid []Cell
	NodesSought    int

	// Saturated is true if any repeat was.
	Saturated bool
	// These are totals.
	Pods    Pods
	Waiting []Waiting
	Contention
	Violations int
	Preempted  int
	Retries    int
	Rejected   int
	// PodsPerSecond is the median.
	PodsPerSecond      float64
	PodsPerSecondRange Range
	// The latencies and Stages summarise merged histograms.
	LatencyMs, StartupMs, KubeletMs *Latency
	P99RangeMs                      Range
	Stages                          []Stage
	// NodesExamined is the mean per bound pod, or nil unless every repeat that bound one has it.
	NodesExamined *float64
	// Roles has the total CPU and the highest memory.
	Roles           []Role
	PeakMemoryBytes uint64

	endToEnd *hdrhistogram.Histogram
}

// Range runs from the lowest repeat to the highest.
type Range struct{ Low, High float64 }

// PercentileMs returns a percentile of all repeats together. LatencyMs must not be nil.
func (s Setting) PercentileMs(percentile float64) float64 {
	return PercentileMs(s.endToEnd, s.LatencyMs.NeverBound, percentile)
}

// CycleMs is the mean scheduling cycle, if the scheduler stamped it.
func (s Setting) CycleMs() (mean float64, known bool) {
	if i := slices.IndexFunc(s.Stages, func(stage Stage) bool { return stage.Name == Cycle }); i >= 0 {
		return s.Stages[i].MeanMs, true
	}
	return 0, false
}

// SamplesNeeded is how many samples it takes before even the largest is 95%
// sure to reach the true value of a percentile below 100.
func SamplesNeeded(percentile float64) int64 {
	return int64(math.Ceil(math.Log(0.05) / math.Log(percentile/100)))
}

// Settings combines the repeats in f.Cells. The order is by scheduler, configuration and conditions as
// planned, then workers, rate with max last, cluster size and percentage.
func (f *Folder) Settings() ([]Setting, error) {
	cells, planned := map[sweep.Point][]Cell{}, map[sweep.Point]int{}
	for _, cell := range f.Cells {
		cells[withoutRepeat(cell.Point)] = append(cells[withoutRepeat(cell.Point)], cell)
	}
	for _, point := range f.Run.Planned {
		planned[withoutRepeat(point)]++
	}
	var settings []Setting
	for _, point := range slices.SortedFunc(maps.Keys(cells), f.comparePoints) {
		setting := Setting{Point: point, Planned: planned[point], NodesSought: cells[point][0].NodesSought}
		for _, cell := range cells[point] {
			setting.add(cell)
		}
		if err := f.mergeLatency(&setting); err != nil {
			return nil, err
		}
		setting.summarize()
		settings = append(settings, setting)
	}
	return settings, nil
}

func withoutRepeat(point sweep.Point) sweep.Point {
	point.Repeat = 0
	return point
}

func (f *Folder) comparePoints(a, b sweep.Point) int {
	scheduler := func(p sweep.Point) int {
		return slices.IndexFunc(f.Run.Planned, func(q sweep.Point) bool { return q.Scheduler == p.Scheduler && q.Config == p.Config })
	}
	conditions := func(p sweep.Point) int {
		return slices.IndexFunc(f.Run.Planned, func(q sweep.Point) bool { return q.Race == p.Race && q.Fullness == p.Fullness })
	}
	rate := func(p sweep.Point) float64 {
		if p.Rate == sweep.Max {
			return math.Inf(1)
		}
		return float64(p.Rate)
	}
	return cmp.Or(cmp.Compare(scheduler(a), scheduler(b)), cmp.Compare(conditions(a), conditions(b)), cmp.Compare(a.Workers, b.Workers),
		cmp.Compare(rate(a), rate(b)), cmp.Compare(a.Nodes, b.Nodes), cmp.Compare(a.Percentage, b.Percentage))
}
