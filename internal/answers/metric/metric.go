// Package metric is the vocabulary of figures that thresholds, objectives, comparisons and exports share.
package metric

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Kind groups the metrics that the same circumstances spoil.
type Kind string

// Throughput, Counter, Quality and Cost figures can be flattered by leaving pods unbound. Latency and Outcome figures count those pods.
const (
	Throughput Kind = "throughput"
	Latency    Kind = "latency"
	Outcome    Kind = "outcome"
	Counter    Kind = "counter"
	Quality    Kind = "quality"
	Cost       Kind = "cost"
)

// Metric is a figure that a cell can have.
type Metric struct {
	// Name is what users type, and Label what sentences call it.
	Name, Label    string
	Kind           Kind
	Unit           Unit
	HigherIsBetter bool
	// EitherWay marks a figure that spreading wants one way and bin-packing the other.
	EitherWay bool

	// value reports false if the figure was not measured.
	value func(result.Cell) (float64, bool)
	// combined is nil where repeats combine as the mean over their bound pods.
	combined func(result.Setting) (float64, bool)
	// worstRepeat takes the place of combined.
	worstRepeat bool
	// tail is set for a percentile.
	tail *tail
}

// All lists the metrics, by kind.
func All() []Metric { return slices.Clone(catalog) }

// Lookup finds a metric by name.
func Lookup(name string) (Metric, error) {
	names := make([]string, len(catalog))
	for i, m := range catalog {
		if m.Name == name {
			return m, nil
		}
		names[i] = m.Name
	}
	return Metric{}, fmt.Errorf("no figure is called %q: %s", name, yamldoc.Suggest(name, names))
}

// Applies is false where the figure has no meaning: at rate max, latency measures only the backlog.
func (m Metric) Applies(p sweep.Point) bool {
	return p.Rate != sweep.Max || m.tail == nil
}

// OfCell reads the figure of one repeat.
func (m Metric) OfCell(c result.Cell) Reading {
	switch {
	case !m.Applies(c.Point):
		return notApplicable
	case !c.Valid:
		return Reading{State: Invalid, Why: "the cell is invalid"}
	}
	value, measured := m.value(c)
	return m.qualify(value, measured, c)
}

// OfSetting reads the figure of the valid repeats together: the median throughput, percentiles of the merged
// histograms, the worst disruption, and otherwise a mean. Whether any repeat is invalid or missing is for the caller to check.
func (m Metric) OfSetting(s result.Setting) Reading {
	switch {
	case !m.Applies(s.Point):
		return notApplicable
	case len(s.Valid) == 0:
		return Reading{State: Invalid, Why: "no repeat is valid"}
	}
	together := result.Cell{Point: s.Point, Saturated: s.Saturated, Pods: s.Pods, Waiting: s.Waiting,
		LatencyMs: s.LatencyMs, StartupMs: s.StartupMs}
	var value float64
	var measured bool
	switch {
	case m.tail != nil:
		value, measured = m.value(together)
	case m.worstRepeat:
		_, value, measured = m.Worst(s.Valid)
	case m.combined != nil:
		value, measured = m.combined(s)
	default:
		value, measured = mean(s.Valid, m.value, func(c result.Cell) int { return c.Pods.Bound })
	}
	return m.qualify(value, measured, together)
}

func meanOfRepeats(value func(result.Cell) (float64, bool)) func(result.Setting) (float64, bool) {
	return func(s result.Setting) (float64, bool) {
		return mean(s.Valid, value, func(result.Cell) int { return 1 })
	}
}

// mean is unmeasured unless every cell that has any weight has the figure.
func mean(cells []result.Cell, value func(result.Cell) (float64, bool), weight func(result.Cell) int) (float64, bool) {
	var mean, total float64
	for _, c := range cells {
		w := float64(weight(c))
		if w == 0 {
			continue
		}
		v, measured := value(c)
		if !measured {
			return 0, false
		}
		// A running mean of equal figures is exactly that figure, which matters to <= and >=.
		total += w
		mean += (v - mean) * (w / total)
	}
	return mean, total > 0
}
