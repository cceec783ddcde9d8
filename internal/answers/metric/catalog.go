package metric

import (
	"slices"

	"github.com/podstorm/podstorm/internal/result"
)

// The metrics that code names. Lookup finds them all.
var (
	PodsPerSecond = Metric{Name: "podsPerSecond", Label: "pods/s", Kind: Throughput, Unit: PerSecond, HigherIsBetter: true,
		value:    func(c result.Cell) (float64, bool) { return c.PodsPerSecond, true },
		combined: func(s result.Setting) (float64, bool) { return s.PodsPerSecond, true }}

	P50 = percentile("p50", "p50", tail{50, endToEnd})
	P90 = percentile("p90", "p90", tail{90, endToEnd})
	P99 = percentile("p99", "p99", tail{99, endToEnd})

	StartupP50 = percentile("startupP50", "start-up p50", tail{50, startup})
	StartupP90 = percentile("startupP90", "start-up p90", tail{90, startup})
	StartupP99 = percentile("startupP99", "start-up p99", tail{99, startup})

	NodesExamined = counter("nodesExaminedPerPod", "nodes examined per pod", Count, func(c result.Cell) (float64, bool) { return optional(c.NodesExamined) })
	CPUPerPod     = counter("cpuPerPod", "CPU per pod", Milliseconds, cpuPerPod())
)

var catalog = slices.Concat([]Metric{
	PodsPerSecond,

	P50,
	P90,
	P99,
	percentile("p999", "p99.9", tail{99.9, endToEnd}),
	percentile("max", "the longest latency", tail{100, endToEnd}),
	StartupP50,
	StartupP90,
	StartupP99,

	outcome("unbound", "pods left unbound", func(c result.Cell) *int { return new(Unbound(c)) }),
	outcome("unschedulable", "unschedulable pods", func(c result.Cell) *int { return &c.Pods.Unschedulable }),
	outcome("preempted", "preempted pods", func(c result.Cell) *int { return &c.Preempted }),
	outcome("rejected", "pods rejected by kubelets", func(c result.Cell) *int { return &c.Rejected }),
	outcome("violations", "violations", func(c result.Cell) *int { return &c.Violations }),
	outcome("conflicts", "conflicts", conflicts),
}, counters, quality, traffic, moving)

func endToEnd(c result.Cell) *result.Latency { return c.LatencyMs }
func startup(c result.Cell) *result.Latency  { return c.StartupMs }

func percentile(name, label string, t tail) Metric {
	return Metric{Name: name, Label: label, Kind: Latency, Unit: Milliseconds, tail: &t, value: func(c result.Cell) (float64, bool) {
		l := t.of(c)
		if l == nil {
			return 0, false
		}
		return map[float64]float64{50: l.P50, 90: l.P90, 99: l.P99, 99.9: l.P999, 100: l.Max}[t.percentile], true
	}}
}

// outcome counts something in a cell. Repeats combine as the mean, so that their number does not move a limit.
func outcome(name, label string, count func(result.Cell) *int) Metric {
	value := func(c result.Cell) (float64, bool) { return optional(count(c)) }
	return Metric{Name: name, Label: label, Kind: Outcome, Unit: Count, value: value, combined: meanOfRepeats(value)}
}

// conflicts is nil where a restart lost part of the count, since a limit could then be met by the loss.
func conflicts(c result.Cell) *int {
	if c.ConflictsAtLeast {
		return nil
	}
	return c.Conflicts
}

func optional[N int | float64](n *N) (float64, bool) {
	if n == nil {
		return 0, false
	}
	return float64(*n), true
}
