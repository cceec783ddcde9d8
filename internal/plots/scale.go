package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/podstorm/podstorm/internal/result"
)

// scale is an axis of measured values. It starts at zero or is logarithmic,
// so that it never magnifies a small difference.
type scale struct {
	ticks []plot.Tick
	log   bool
	// never adds a band above the ticks for values that are result.Never.
	never bool
}

const (
	// logFrom is the ratio of largest to smallest value at which a linear axis hides the small ones.
	logFrom = 25
	// The ticks' share of an axis that has the band, and where the band starts.
	belowNever, neverBand = 0.84, 0.89
)

// scaleFor fits at most maxTicks ticks around values, reaching headroom times the largest.
func scaleFor(values []float64, headroom float64, maxTicks int, label func(float64) string) scale {
	finite := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == result.Never })
	s := scale{never: len(finite) < len(values)}
	switch {
	case len(finite) == 0 && s.never:
	case len(finite) > 0 && slices.Min(finite) > 0 && slices.Max(finite) > logFrom*slices.Min(finite):
		s.log, s.ticks = true, labelled(logTicks(slices.Min(finite)/headroom, slices.Max(finite)*headroom, maxTicks), label)
	default:
		s.ticks = linearScale(slices.Max(append(finite, 0))*headroom, maxTicks, label).ticks
	}
	return s
}

// linearScale runs from zero to a round value that is at least high.
func linearScale(high float64, maxTicks int, label func(float64) string) scale {
	if high <= 0 {
		high = 1
	}
	step := roundStep(high / float64(maxTicks-1))
	values := make([]float64, int(math.Ceil(high/step))+1)
	for i := range values {
		values[i] = float64(i) * step
	}
	return scale{ticks: labelled(values, label)}
}

// roundStep returns the next 1, 2 or 5 times a power of ten.
func roundStep(atLeast float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(atLeast)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*decade >= atLeast {
			return multiple * decade
		}
	}
	return 10 * decade
}

// logTicks returns the finest round ticks around low and high that are few enough.
func logTicks(low, high float64, maxTicks int) []float64 {
	for _, multiples := range [][]float64{{1, 2, 5}, {1, 3}} {
		if ticks := enclose(low, high, multiples, 1); len(ticks) <= maxTicks {
			return ticks
		}
	}
	for decades := 1; ; decades++ {
		if ticks := enclose(low, high, []float64{1}, decades); len(ticks) <= maxTicks {
			return ticks
		}
	}
}

func enclose(low, high float64, multiples []float64, decades int) []float64 {
	var ticks []float64
	for exponent := int(math.Floor(math.Log10(low))); ; exponent += decades {
		for _, multiple := range multiples {
			tick := multiple * math.Pow10(exponent)
			if tick <= low {
				ticks = ticks[:0]
			}
			if ticks = append(ticks, tick); tick >= high {
				return ticks
			}
		}
	}
}

func labelled(values []float64, label func(float64) string) []plot.Tick {
	ticks := make([]plot.Tick, len(values))
	for i, v := range values {
		ticks[i] = plot.Tick{Value: v, Label: label(v)}
	}
	return ticks
}

// place returns how far up the axis v lies, from 0 to 1.
func (s scale) place(v float64) float64 {
	if v == result.Never {
		return (neverBand + 1) / 2
	}
	low, high := s.ticks[0].Value, s.ticks[len(s.ticks)-1].Value
	if s.log {
		v, low, high = math.Log(v), math.Log(low), math.Log(high)
	}
	if s.never {
		return belowNever * (v - low) / (high - low)
	}
	return (v - low) / (high - low)
}

// placedTicks returns the ticks at their places.
func (s scale) placedTicks() []plot.Tick {
	var ticks []plot.Tick
	for _, tick := range s.ticks {
		ticks = append(ticks, plot.Tick{Value: s.place(tick.Value), Label: tick.Label})
	}
	if s.never {
		ticks = append(ticks, plot.Tick{Value: s.place(result.Never), Label: "never"})
	}
	return ticks
}
