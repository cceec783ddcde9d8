package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Verdict is the answer of a check, or of the whole gate.
type Verdict string

// Fail outranks Inconclusive, since no further measurement could turn the gate into a pass.
const (
	Pass         Verdict = "pass"
	Inconclusive Verdict = "inconclusive"
	Fail         Verdict = "fail"
)

// Check is one threshold at one setting.
type Check struct {
	Threshold Threshold
	// Setting is nil if the threshold found none to check.
	Setting *sweep.Point
	// Value is nil if there is none to show.
	Value   *float64
	Verdict Verdict
	// Why explains a verdict that the value does not.
	Why string
}

// Result is the gate's answer.
type Result struct {
	Verdict Verdict
	Checks  []Check
	// Faults name the cells that are invalid, missing or damaged. Any one rules out a pass.
	Faults []string
	// Skipped lists the thresholds that passed over settings at rate max.
	Skipped []Threshold
}

// Judge holds the folder, whose settings are given, to thresholds. With none, the answer is Inconclusive.
func Judge(f *result.Folder, settings []result.Setting, thresholds []Threshold) Result {
	r := Result{Faults: faults(f)}
	all := withUnmeasured(f.Run, settings)
	seen := map[string]bool{}
	for _, t := range thresholds {
		if !seen[t.String()] {
			r.add(t, all)
		}
		seen[t.String()] = true
	}
	switch {
	case r.Count(Fail) > 0:
		r.Verdict = Fail
	case r.Count(Inconclusive) > 0 || len(r.Faults) > 0 || len(r.Checks) == 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Pass
	}
	return r
}

// Count counts the checks with that verdict.
func (r Result) Count(v Verdict) (n int) {
	for _, c := range r.Checks {
		if c.Verdict == v {
			n++
		}
	}
	return n
}

func (r *Result) add(t Threshold, settings []result.Setting) {
	var checked []sweep.Point
	skipped := false
	for _, s := range settings {
		switch {
		case !t.aimsAt(s.Point):
		case !t.Metric.Applies(s.Point):
			skipped = true
		default:
			r.Checks, checked = append(r.Checks, check(t, s)), append(checked, s.Point)
		}
	}
	undecided := func(why string) { r.Checks = append(r.Checks, Check{Threshold: t, Verdict: Inconclusive, Why: why}) }
	switch unmatched := t.unmatched(checked); {
	case len(checked) == 0 && skipped:
		undecided("rate max is saturated by design, so latency needs a run at a fixed --rate")
	case len(checked) == 0:
		undecided("it applies to no cell of this run")
	case unmatched != "":
		undecided("it applies to no cell with " + unmatched)
	case skipped:
		r.Skipped = append(r.Skipped, t)
	}
}

func check(t Threshold, s result.Setting) Check {
	c := Check{Threshold: t, Setting: &s.Point, Verdict: Inconclusive}
	reading := t.Metric.OfSetting(s)
	if t.Metric.Kind == metric.Outcome && t.Metric.Unit == metric.Count {
		// A mean would meet conflicts<1 although a repeat had some.
		for _, cell := range s.Valid {
			if one := t.Metric.OfCell(cell); one.State == metric.Trusted && !t.MetBy(one.Value) {
				reading = one
			}
		}
	}
	if reading.HasValue() {
		c.Value = &reading.Value
	}
	switch {
	case len(s.Valid) < s.Planned:
		c.Why = fmt.Sprintf("valid repeats: %d of %d", len(s.Valid), s.Planned)
	case reading.State == metric.PodsUnbound:
		c.Verdict, c.Why = Fail, reading.Why
	case reading.State != metric.Trusted:
		c.Why = reading.Why
	case t.MetBy(reading.Value):
		c.Verdict = Pass
	default:
		c.Verdict = Fail
		if t.Metric.Kind == metric.Throughput && s.Rate != sweep.Max && !s.Saturated {
			c.Why = `the offered rate caps it: add "where rate=max" to ask for the most it can do`
		}
	}
	return c
}

// withUnmeasured appends the planned settings that have no intact cell.
func withUnmeasured(run result.Run, settings []result.Setting) []result.Setting {
	all, index := slices.Clone(settings), map[sweep.Point]int{}
	for i, s := range settings {
		index[s.Point] = i
	}
	for _, point := range run.Planned {
		point.Repeat = 0
		if i, known := index[point]; !known {
			index[point], all = len(all), append(all, result.Setting{Point: point, Planned: 1})
		} else if i >= len(settings) {
			all[i].Planned++
		}
	}
	return all
}

func faults(f *result.Folder) (faults []string) {
	for _, cell := range f.Cells {
		if !cell.Valid {
			faults = append(faults, fmt.Sprintf("%s is invalid: %s", cell.ID(), strings.Join(cell.InvalidBecause, "; ")))
		}
	}
	for _, problem := range f.Problems {
		faults = append(faults, problem.Error())
	}
	for _, point := range f.Missing {
		faults = append(faults, point.ID()+" is missing: the run was interrupted or is still going")
	}
	return faults
}
