package plots

import (
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// metric is a figure that a sweep chart can show.
type metric struct {
	slug, title, axis string
	tick, label       func(float64) string
	// read returns false for a setting that lacks the figure.
	read func(result.Setting) (reading, bool)
	// combined says how repeats become one point, and starred what a star means.
	combined, starred string
	// ceiling, unless 0, is drawn as the offered rate.
	ceiling float64
}

// reading is a setting's figure.
type reading struct {
	value  float64
	spread result.Range
	// saturated draws the marker hollow, and starred adds a star.
	saturated, starred bool
	// capped says that something other than the scheduler set the value.
	capped bool
}

func throughput(rate sweep.Rate) metric {
	m := metric{
		slug: "throughput", title: "Throughput", axis: "Pods/s bound", tick: human.Exact, label: human.Figure,
		combined: "the median of", starred: "* Some pods were never bound.",
		read: func(s result.Setting) (reading, bool) {
			_, capped := s.RateSetElsewhere()
			return reading{
				value: s.PodsPerSecond, spread: s.PodsPerSecondRange,
				saturated: s.Saturated && rate != sweep.Max, starred: s.Pods.Bound < s.Pods.Offered, capped: capped,
			}, len(s.Valid) > 0
		},
	}
	if rate != sweep.Max {
		m.title, m.ceiling = "Throughput (capped by the offered rate)", float64(rate)
	}
	return m
}

var p99 = metric{
	slug: "p99", title: "p99 scheduling latency", axis: "p99 latency", tick: human.ExactLatency, label: human.Latency,
	combined: "the p99 over all pods of",
	starred:  "* Too few samples: a p99 needs " + human.Count(result.SamplesNeeded(99)) + ".",
	read: func(s result.Setting) (reading, bool) {
		if s.LatencyMs == nil {
			return reading{}, false
		}
		return reading{
			value: s.LatencyMs.P99, spread: s.P99RangeMs,
			saturated: s.Saturated, starred: s.LatencyMs.Samples < result.SamplesNeeded(99),
		}, true
	},
}
