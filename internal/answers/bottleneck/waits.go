package bottleneck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/result"
)

// leg is a part of a pod's way, in the words that follow "pods waited".
type leg string

const (
	inTransport leg = "to reach the API"
	inCreation  leg = "to be created"
	inQueue     leg = "to be placed"
	inBinding   leg = "to be bound"
	// untimed is what no stage covers: creation and the queue for kube-scheduler, and any leg between two hosts' clocks.
	untimed leg = "outside the timed stages"
)

var legs = map[result.Series]leg{
	result.Transport: inTransport, result.Creation: inCreation, result.Queue: inQueue, result.Cycle: inQueue, result.Bind: inBinding,
}

// wait is the mean time on a leg, and that on all together.
type wait struct {
	leg       leg
	ms, allMs float64
}

func (w wait) String() string {
	return fmt.Sprintf("%s (%s of %s)", w.leg, duration(w.ms), duration(w.allMs))
}

func (f figures) longestWait() wait {
	ms, all := map[leg]float64{}, 0.0
	add := func(l leg, more float64) { ms[l], all = ms[l]+more, all+more }
	for _, stage := range f.Stages {
		add(legs[stage.Name], stage.MeanMs)
	}
	if f.Reported != nil {
		add(inQueue, f.Reported.CycleMs)
		add(inBinding, f.Reported.BindMs)
	}
	// A cell keeps no mean of its whole latency, so the median stands in.
	if median := f.LatencyMs.P50; len(f.Stages) < len(legs) && median != result.Never {
		add(untimed, max(0, median-all))
	}
	longest := slices.MaxFunc([]leg{untimed, inTransport, inCreation, inQueue, inBinding}, func(a, b leg) int { return cmp.Compare(ms[a], ms[b]) })
	return wait{longest, ms[longest], all}
}

// cycleShare is the part of the workers' time that scheduling cycles filled. For schedworker it lacks the failed ones.
func (f figures) cycleShare() (share float64, known bool) {
	if f.Cycles != nil {
		return f.Cycles.Seconds / f.Seconds, true
	}
	for _, stage := range f.Stages {
		if stage.Name == result.Cycle {
			return stage.MeanMs / 1000 * float64(f.Pods.Bound) / f.Seconds / f.workers(), true
		}
	}
	return 0, false
}

func (f figures) workers() float64 { return float64(max(1, f.Workers)) }

// Use is the gist of a cell's figures, for a table.
type Use struct {
	// Leg is where pods spent longest, such as "to be bound", and LegMs how long.
	Leg   string
	LegMs float64
	// These are shares of the time, 0 to 1, or nil if unknown.
	Cycles, Etcd, Machine *float64
}

// UseOf is empty for a cell without a bottleneck or a bound pod.
func UseOf(cell result.Cell) (use Use) {
	if cell.Bottleneck == nil || cell.LatencyMs == nil || cell.Seconds <= 0 {
		return use
	}
	f := figures{cell, cell.Bottleneck.Figures}
	longest := f.longestWait()
	use.Leg, use.LegMs = string(longest.leg), longest.ms
	if cycles, known := f.cycleShare(); known {
		use.Cycles = new(min(1, cycles))
	}
	if f.Server != nil {
		use.Etcd = new(min(1, f.Server.Transactions.Seconds/f.Seconds))
	}
	if f.MachineBusy > 0 {
		use.Machine = new(f.MachineBusy)
	}
	return use
}
