package measure

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unique"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// figures builds a cell from the traces of its measured pods.
type figures struct {
	ledger *Ledger
	// traces are those offered, in order of arrival.
	traces     []trace
	cell       *result.Cell
	histograms result.Histograms
	dropped    int
}

// Fill writes what the ledger has measured into cell, and returns the
// distributions behind it. The storm must be over.
func (l *Ledger) Fill(cell *result.Cell) result.Histograms {
	traces := l.traces[l.storm.Warmup():]
	if end := slices.IndexFunc(traces, func(t trace) bool { return t.state == unsent }); end >= 0 {
		traces = traces[:end]
	}
	f := &figures{ledger: l, traces: traces, cell: cell, histograms: result.Histograms{}}
	cell.Saturated = cell.Rate == sweep.Max || backlogGrew(traces)
	if len(traces) == 0 {
		return f.histograms
	}
	f.countPods()
	f.latency()
	if l.followsStarts {
		f.startup()
	}
	f.stages()
	f.timelines()
	f.departures()
	if cell.Rate != sweep.Max {
		f.generatorLag()
	}
	if f.dropped > 0 {
		cell.InvalidBecause = append(cell.InvalidBecause, fmt.Sprintf("%d samples were outside what a histogram holds (0 to %v)", f.dropped, result.LongestLatency))
	}
	return f.histograms
}

func (f *figures) histogram(series result.Series) *hdrhistogram.Histogram {
	if f.histograms[series] == nil {
		f.histograms[series] = result.NewHistogram()
	}
	return f.histograms[series]
}

func (f *figures) record(h *hdrhistogram.Histogram, sample time.Duration) {
	if sample < 0 || h.RecordValue(int64(sample)) != nil {
		f.dropped++
	}
}

func (f *figures) countPods() {
	pods := &f.cell.Pods
	nodes := map[unique.Handle[string]]bool{}
	waiting := map[result.Waiting]int{}
	for i := range f.traces {
		switch t := &f.traces[i]; t.state {
		case bound:
			pods.Bound++
			nodes[t.detail] = true
		case pending:
			pods.Pending++
		case unschedulable:
			pods.Unschedulable++
			workload := f.ledger.storm.Workload(f.ledger.storm.Warmup() + i)
			waiting[result.Waiting{Workload: workload.Name, Reason: t.detail.Value(), Expected: workload.MayWait}]++
		default:
			pods.Lost++
		}
	}
	pods.Offered, f.cell.NodesUsed = len(f.traces), len(nodes)
	for group, count := range waiting {
		group.Pods = count
		f.cell.Waiting = append(f.cell.Waiting, group)
	}
	slices.SortFunc(f.cell.Waiting, func(a, b result.Waiting) int {
		return cmp.Or(b.Pods-a.Pods, cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Reason, b.Reason))
	})
}

func (f *figures) latency() {
	h := f.histogram(result.EndToEnd)
	first := f.traces[0].intended
	last := first
	for i := range f.traces {
		if t := &f.traces[i]; t.state == bound {
			f.record(h, t.bound-t.intended)
			last = max(last, t.bound)
		}
	}
	neverBound := f.cell.Pods.Offered - f.cell.Pods.Bound
	for _, group := range f.cell.Waiting {
		if group.Expected {
			neverBound -= group.Pods
		}
	}
	f.cell.LatencyMs = result.Summarize(h, int64(neverBound))
	if f.cell.Seconds = (last - first).Seconds(); f.cell.Seconds > 0 {
		f.cell.PodsPerSecond = float64(f.cell.Pods.Bound) / f.cell.Seconds
	}
}
