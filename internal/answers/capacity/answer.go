package capacity

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Answer is what a run of loadgen capacity found.
type Answer struct {
	Objective metric.Requirement `json:"-"`
	// UpperBound says that the figures are from fakeapi, and so upper bounds for a real control plane.
	UpperBound bool      `json:"upperBoundForRealControlPlane"`
	Confidence float64   `json:"confidence"`
	Settings   []Setting `json:"settings"`
}

// Setting is the search at one point of the sweep.
type Setting struct {
	// Point has rate max and repeat 0.
	Point sweep.Point `json:"setting"`
	// ResidentPods is how many of the workloads' pods the cluster held. It is 0 if Point has a fullness, or if it is unknown.
	ResidentPods int `json:"residentPods,omitempty"`
	Interval
	// Trials are in the order that they ran.
	Trials []Trial `json:"trials"`

	// guess is where the search starts, or 0 before the cell at rate max.
	guess float64
}

// Of works the answer out from the cells of a run that has a Capacity.
func Of(run result.Run, cells []result.Cell) (Answer, error) {
	objective, err := ParseObjective(run.Capacity.Objective)
	if err != nil {
		return Answer{}, fmt.Errorf("the objective in run.json: %w", err)
	}
	a := Answer{Objective: objective, UpperBound: OnFakeAPI(run), Confidence: Confidence, Settings: []Setting{}}
	for _, point := range run.Planned {
		if point == settingOf(point) {
			a.Settings = append(a.Settings, search(run, objective, point, cells))
		}
	}
	return a, nil
}

// Verdict is the worst of the settings'.
func (a Answer) Verdict() Verdict {
	for _, verdict := range []Verdict{None, Undecided, AtLeast, Found} {
		if slices.ContainsFunc(a.Settings, func(s Setting) bool { return s.Verdict == verdict }) {
			return verdict
		}
	}
	return Undecided
}

func settingOf(point sweep.Point) sweep.Point {
	point.Rate, point.Repeat = sweep.Max, 0
	return point
}

func spanOf(question *result.Capacity) span { return span{question.MinRate, question.MaxRate} }

// search reads a setting's cells in the order of the plan, which the bets depend on.
func search(run result.Run, objective metric.Requirement, point sweep.Point, cells []result.Cell) Setting {
	s := Setting{Point: point, Trials: []Trial{}}
	if point.Fullness == 0 {
		s.ResidentPods = run.Capacity.WarmupPods
	}
	var spoilt string
	var allowed float64
	missing := false
	for _, planned := range run.Planned {
		if settingOf(planned) != point {
			continue
		}
		i := slices.IndexFunc(cells, func(c result.Cell) bool { return c.Point == planned })
		if i < 0 {
			missing = true
			continue
		}
		c := cells[i]
		switch {
		case missing:
			spoilt = "a trial is missing or damaged"
		case !c.Valid && c.Violations > 0 && !c.ExpectsViolations():
			spoilt = "the audit found violations in cell " + c.ID()
		}
		// A scheduler that binds in batches may show it only under the load of rate max.
		allowed = max(allowed, clientLimit(c))
		if c.Rate == sweep.Max {
			s.guess = max(run.Capacity.MinRate, 0.8*min(c.PodsPerSecond, allowed))
		} else {
			s.Trials = append(s.Trials, judge(c, objective, allowed, OnFakeAPI(run)))
		}
	}
	if s.Interval = spanOf(run.Capacity).conclude(s.Trials); spoilt != "" {
		s.Interval = Interval{Verdict: Undecided, Why: spoilt, final: true}
	}
	return s
}
