package compare

import (
	"cmp"
	"math"

	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Paired answers the question that a folder of loadgen compare records.
func Paired(f *result.Folder) (Result, error) {
	asked := f.Run.Comparison
	q := Question{asked.Tolerance, asked.Figures}
	checks, err := q.checks(asked.Pairings)
	if err != nil {
		return Result{}, err
	}
	r := newResult(q, checks)
	r.Base, r.New, r.Paired = asked.Base, asked.New, true
	cells := make(map[sweep.Point]*result.Cell, len(f.Cells))
	for i := range f.Cells {
		cells[f.Cells[i].Point] = &f.Cells[i]
	}
	for i := range r.Checks {
		r.follow(&r.Checks[i], cells)
	}
	for _, point := range f.Missing {
		r.Faults = append(r.Faults, "the cell "+point.ID()+" was never finished")
	}
	r.conclude(f)
	return r, nil
}

func atRepeat(point sweep.Point, repeat int) sweep.Point {
	point.Repeat = repeat
	return point
}

// follow takes the pairs in their order until one decides the check. A spoilt pair after that still rules out a pass.
func (r Result) follow(c *Check, cells map[sweep.Point]*result.Cell) {
	var logRatios []float64
	for repeat := 0; c.Verdict != Regression; repeat++ {
		base, hasBase := cells[atRepeat(c.Settings.Base, repeat)]
		next, hasNew := cells[atRepeat(c.Settings.New, repeat)]
		if !hasBase || !hasNew {
			break
		}
		before, after, why := readPair(*c, *base, *next)
		if why != "" {
			c.Verdict, c.Why = Inconclusive, why
			return
		}
		if c.Verdict == Inconclusive {
			c.BaseValues, c.NewValues = append(c.BaseValues, before), append(c.NewValues, after)
			logRatios = append(logRatios, logRatio(before, after))
			r.decide(c, stats.Sequence(logSample(logRatios), r.risk()))
		}
	}
	expected := logSample(logRatios)
	if expected.N < 2 {
		expected = stats.Sample{Variance: 2 * supposedVariance(c.Metric)}
	}
	r.estimateNeed(c, len(logRatios), func(n int) stats.Interval {
		expected.N = n
		return stats.Sequence(expected, r.risk())
	})
}

func readPair(c Check, base, next result.Cell) (before, after float64, why string) {
	before, baseWhy := read(c.Metric, "base", base)
	after, newWhy := read(c.Metric, "new", next)
	why = cmp.Or(baseWhy, newWhy, unequalWork(float64(base.Pods.Bound), float64(next.Pods.Bound)), unfair(c.Metric, base, next))
	if why == "" && before != after && min(before, after) <= 0 {
		why = noRatio(c.Metric)
	}
	return before, after, why
}

func logRatio(before, after float64) float64 {
	if before == after {
		return 0
	}
	return math.Log(after / before)
}

// Step is a paired check as it stood after one pair. Pair is that pair's own change.
type Step struct {
	Pair   float64
	Change stats.Interval
}

// Steps retraces a paired check.
func (r Result) Steps(c Check) (steps []Step) {
	var logRatios []float64
	for i, before := range c.BaseValues {
		logRatios = append(logRatios, logRatio(before, c.NewValues[i]))
		ratio := stats.Sequence(logSample(logRatios), r.risk()).Exp()
		steps = append(steps, Step{math.Expm1(logRatios[i]), stats.Interval{Estimate: ratio.Estimate - 1, Low: ratio.Low - 1, High: ratio.High - 1}})
	}
	return steps
}
