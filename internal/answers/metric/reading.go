package metric

import (
	"fmt"

	"github.com/podstorm/podstorm/internal/result"
)

// State says how far a Reading can be trusted.
type State string

// The first four come with a value.
const (
	Trusted State = "trusted"
	// Saturated latency measures the backlog, and grows with the length of the storm.
	Saturated     State = "saturated"
	TooFewSamples State = "too-few-samples"
	// PodsUnbound marks a figure that leaves out pods which should have been bound.
	PodsUnbound State = "pods-unbound"

	Unmeasured    State = "unmeasured"
	Invalid       State = "invalid"
	NotApplicable State = "not-applicable"
)

// Reading is a metric's value at one cell or setting.
type Reading struct {
	// Value is in the metric's Unit. A latency may be result.Never.
	Value float64
	State State
	// Why explains any State but Trusted, as a clause.
	Why string
}

var notApplicable = Reading{State: NotApplicable, Why: "at rate max, latency measures only the backlog"}

// HasValue is false where Value means nothing.
func (r Reading) HasValue() bool {
	return r.State == Trusted || r.State == Saturated || r.State == TooFewSamples || r.State == PodsUnbound
}

func (m Metric) qualify(value float64, measured bool, c result.Cell) Reading {
	switch {
	case !measured:
		return Reading{State: Unmeasured, Why: "the result does not record " + m.Label}
	case m.tail != nil:
		return m.tail.qualify(value, c)
	case m.Kind != Outcome && Unbound(c) > 0:
		return Reading{value, PodsUnbound, fmt.Sprintf("%d of %d pods were left unbound", Unbound(c), c.Pods.Offered)}
	}
	return Reading{Value: value, State: Trusted}
}

// Unbound counts the pods that were not bound, other than those that the profile expects to wait.
func Unbound(c result.Cell) int {
	unbound := c.Pods.Offered - c.Pods.Bound
	for _, group := range c.Waiting {
		if group.Expected {
			unbound -= group.Pods
		}
	}
	return max(0, unbound)
}

// tail places a percentile in its distribution.
type tail struct {
	percentile float64
	of         func(result.Cell) *result.Latency
}

func (t *tail) qualify(value float64, c result.Cell) Reading {
	if c.Saturated {
		return Reading{value, Saturated, "saturated, so latency measures the backlog"}
	}
	if samples := t.of(c).Samples; t.percentile < 100 && samples < result.SamplesNeeded(t.percentile) {
		return Reading{value, TooFewSamples, fmt.Sprintf("too few samples: %d, where p%g needs %d", samples, t.percentile, result.SamplesNeeded(t.percentile))}
	}
	return Reading{Value: value, State: Trusted}
}
