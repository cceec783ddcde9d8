package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// fewestRepeats keeps two values that agree by chance from deciding a check.
const fewestRepeats = 3

// Folders compares two sweeps, whose repeats are not paired. It fails unless they have the same cluster and load.
func Folders(base, next *result.Folder, q Question) (Result, error) {
	pairings, err := match(base, next)
	if err != nil {
		return Result{}, err
	}
	checks, err := q.checks(pairings)
	if err != nil {
		return Result{}, err
	}
	r := newResult(q, checks)
	r.Base, r.New = base.Dir, next.Dir
	r.Differences = append(r.Differences, base.Run.Differences(next.Run)...)
	if base.Run.Seed != next.Run.Seed {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the seeds differ, %d and %d, so the pods came in another order", base.Run.Seed, next.Run.Seed))
	}
	if base.Run.Events != next.Run.Events {
		r.Warnings = append(r.Warnings, "only one side was asked to write events")
	}
	for i := range r.Checks {
		r.weigh(&r.Checks[i], base, next)
	}
	r.conclude(base, next)
	return r, nil
}

// repeats are one side's cells of a check.
type repeats struct {
	values    []float64
	last      result.Cell
	meanBound float64
	why       string
}

func repeatsOf(f *result.Folder, side string, setting sweep.Point, m metric.Metric) repeats {
	all, bound := repeats{values: []float64{}}, 0
	for _, cell := range f.Cells {
		if atRepeat(cell.Point, 0) != setting {
			continue
		}
		value, why := read(m, side, cell)
		if all.why = cmp.Or(all.why, why); why == "" {
			all.values, all.last, bound = append(all.values, value), cell, bound+cell.Pods.Bound
		}
	}
	planned := slices.DeleteFunc(slices.Clone(f.Run.Planned), func(p sweep.Point) bool { return atRepeat(p, 0) != setting })
	if len(all.values) < len(planned) {
		all.why = cmp.Or(all.why, fmt.Sprintf("cells of the %s side are missing or damaged: loadgen run --resume runs them", side))
	}
	all.meanBound = float64(bound) / float64(max(1, len(all.values)))
	return all
}

func (r Result) weigh(c *Check, baseFolder, newFolder *result.Folder) {
	base, next := repeatsOf(baseFolder, "base", c.Settings.Base, c.Metric), repeatsOf(newFolder, "new", c.Settings.New, c.Metric)
	c.BaseValues, c.NewValues = base.values, next.values
	if c.Why = cmp.Or(base.why, next.why, unequalWork(base.meanBound, next.meanBound), unfair(c.Metric, base.last, next.last)); c.Why != "" {
		return
	}
	logs := stats.Logs
	switch all := slices.Concat(base.values, next.values); {
	case slices.Max(all) == slices.Min(all):
		logs = func(values []float64) []float64 { return make([]float64, len(values)) }
	case slices.Min(all) <= 0:
		c.Why = noRatio(c.Metric)
		return
	}
	before, after := logSample(logs(base.values)), logSample(logs(next.values))
	r.decide(c, r.difference(before, after))

	have := min(before.N, after.N)
	if have < 2 {
		before = stats.Sample{Variance: supposedVariance(c.Metric)}
		after = before
	}
	r.estimateNeed(c, have, func(n int) stats.Interval {
		before.N, after.N = n, n
		return r.difference(before, after)
	})
}

func (r Result) difference(before, after stats.Sample) stats.Interval {
	if min(before.N, after.N) < fewestRepeats {
		before.N = 1 // Which leaves the interval unbounded.
	}
	return stats.Difference(before, after, r.risk())
}
