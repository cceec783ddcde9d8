package measure

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

// backlogGrew says that pods arrived faster than they got a verdict. It compares
// the shortest backlog of the last tenth with that of the first: a stall that
// the scheduler recovers from leaves both low, and a growing backlog does not.
func backlogGrew(traces []trace) bool {
	if len(traces) == 0 {
		return false
	}
	tenth := (len(traces) + 9) / 10
	lastStart := len(traces) - tenth
	// The end of a burst always waits for its beginning, so take the burst whole.
	for lastStart > 0 && traces[lastStart-1].intended == traces[lastStart].intended {
		lastStart--
	}
	waits := drainTimes(traces)
	span := traces[len(traces)-1].intended - traces[0].intended
	return slices.Min(waits[lastStart:])-slices.Min(waits[:tenth]) > max(span/100, 50*time.Millisecond)
}

// drainTimes has, for each arrival, how long it took until that pod and all
// before it had a verdict. A pod's own latency would not do: one of high
// priority is quick whatever the backlog.
func drainTimes(traces []trace) []time.Duration {
	waits := make([]time.Duration, len(traces))
	var drained time.Duration
	for i := range traces {
		t := &traces[i]
		if drained = max(drained, t.decided); t.decided == 0 {
			drained = math.MaxInt64
		}
		waits[i] = drained - t.intended
	}
	return waits
}

// maxGeneratorLagMs is the p99 past which the load was not the one that the profile asks for.
const maxGeneratorLagMs = 100

func (f *figures) generatorLag() {
	h := f.histogram(result.GeneratorLag)
	for i := range f.traces {
		// Offered and not sent: the cell ended in between.
		if t := &f.traces[i]; t.sent > 0 {
			f.record(h, t.sent-t.intended)
		}
	}
	lag := result.Summarize(h, 0)
	f.cell.GeneratorLagMs = lag
	switch {
	case lag == nil:
	case lag.P99 > maxGeneratorLagMs:
		f.cell.InvalidBecause = append(f.cell.InvalidBecause, fmt.Sprintf(
			"the generator fell behind: its p99 lag is %.0f ms, and the limit is %d ms; lower the rate or free some CPU", lag.P99, maxGeneratorLagMs))
	case f.cell.LatencyMs != nil && lag.P99 > f.cell.LatencyMs.P99/2:
		f.cell.Warnings = append(f.cell.Warnings, "the generator's own lag is more than half of p99: the machine is short of CPU, or the latency is near the harness's floor")
	}
}
