package recommend

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Limits are what a setting must meet to be recommended.
type Limits struct {
	// P99Ms is 0 for no limit.
	P99Ms float64
	// P99Required makes a run without a fixed rate inconclusive. Otherwise its p99 goes unchecked.
	P99Required bool
	// Rate is where p99 is judged. With sweep.Max, it is the highest fixed rate that some setting kept up with.
	Rate    sweep.Rate
	Quality []Allowance
}

// Allowance is how much worse than at 100% a figure of quality may be. One that is better neither way may differ by that much.
type Allowance struct {
	Metric metric.Metric
	// Share is a difference for a figure that is itself a share, and otherwise a part of the figure at 100%. It is infinite for none.
	Share float64
}

// DefaultLimits hold where the user gives none.
func DefaultLimits() Limits {
	all := metric.All()
	scoreLost := all[slices.IndexFunc(all, func(m metric.Metric) bool { return m.Name == "scoreLost" })]
	return Limits{P99Ms: 1000, Quality: []Allowance{{scoreLost, 0.01}}}
}

// Allow adds an allowance, in place of any on the same figure.
func (l *Limits) Allow(a Allowance) {
	l.Quality = slices.DeleteFunc(l.Quality, func(b Allowance) bool { return b.Metric.Name == a.Metric.Name })
	if !math.IsInf(a.Share, 1) {
		l.Quality = append(l.Quality, a)
	}
}

// ParseAllowance reads FIGURE=N% or FIGURE=none.
func ParseAllowance(text string) (Allowance, error) {
	name, amount, _ := strings.Cut(strings.Join(strings.Fields(text), ""), "=")
	number, isShare := strings.CutSuffix(amount, "%")
	percent, err := strconv.ParseFloat(number, 64)
	readable := err == nil && isShare && percent >= 0 && percent <= 1000
	if amount == "none" {
		percent, readable = math.Inf(1), true
	}
	if !readable || strings.ContainsAny(name, "<>") {
		return Allowance{}, fmt.Errorf("%q: write a figure and how much worse than at 100%% it may be, from 0%% to 1000%% or none, as in %s", text, DefaultLimits().Quality[0])
	}
	m, err := metric.Lookup(name)
	if err != nil || m.Kind != metric.Quality {
		return Allowance{}, fmt.Errorf("%q: %q is not a figure of quality: give one of %s", text, name, strings.Join(qualityNames(), ", "))
	}
	return Allowance{m, percent / 100}, nil
}

// String writes what ParseAllowance reads.
func (a Allowance) String() string { return fmt.Sprintf("%s=%.6g%%", a.Metric.Name, 100*a.Share) }

func qualityNames() (names []string) {
	for _, m := range metric.All() {
		if m.Kind == metric.Quality {
			names = append(names, m.Name)
		}
	}
	return names
}
