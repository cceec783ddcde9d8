package measure

import (
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

// A longer cell has enough whole seconds to draw.
const longestFineTimeline = 20 * time.Second

func (f *figures) timelines() {
	first := f.traces[0].intended
	span := f.traces[len(f.traces)-1].intended - first
	for i := range f.traces {
		if t := &f.traces[i]; t.state == bound {
			span = max(span, t.bound-first)
		}
	}
	f.cell.Timeline = timeline(f.traces, span, time.Second)
	if span <= longestFineTimeline {
		f.cell.FineTimeline = timeline(f.traces, span, time.Second/10)
	}
}

func timeline(traces []trace, span, step time.Duration) []result.Interval {
	intervals := make([]result.Interval, max(1, (span+step-1)/step))
	latencies := make([][]time.Duration, len(intervals))
	index := func(at time.Duration) int { return min(int((at-traces[0].intended)/step), len(intervals)-1) }
	for i := range traces {
		t := &traces[i]
		intervals[index(t.intended)].Offered++
		if t.state == bound {
			latencies[index(t.bound)] = append(latencies[index(t.bound)], t.bound-t.intended)
		}
	}
	backlog := 0
	for i := range intervals {
		interval, start := &intervals[i], time.Duration(i)*step
		interval.Start, interval.End = start.Seconds(), min(start+step, span).Seconds()
		interval.Bound = len(latencies[i])
		backlog += interval.Offered - interval.Bound
		interval.Backlog = backlog
		if interval.Bound > 0 {
			slices.Sort(latencies[i])
			rank := (99*interval.Bound + 99) / 100
			interval.P99Ms = new(milliseconds(latencies[i][rank-1]))
		}
	}
	return intervals
}
