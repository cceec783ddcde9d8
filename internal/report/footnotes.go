package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// mostListed bounds the reasons and findings in a row's footnotes.
const mostListed = 3

func footnotes(s result.Setting) []string {
	return slices.Concat(invalidNotes(s), saturationNotes(s), rateNotes(s), unboundNotes(s), unstartedNotes(s), waitingNotes(s), sampleNotes(s), conflictNotes(s), faultNotes(s), movingNotes(s), hostNotes(s), warningNotes(s))
}

func invalidNotes(s result.Setting) []string {
	var notes []string
	for _, cell := range s.Invalid {
		note := "Invalid and left out: "
		if s.Planned > 1 {
			note = fmt.Sprintf("Repeat %d is invalid and left out: ", cell.Repeat+1)
		}
		notes = append(notes, note+whyInvalid(cell))
	}
	return notes
}

func whyInvalid(cell result.Cell) string {
	why := human.Sentence(cell.InvalidBecause...)
	if len(cell.Findings) > 0 {
		why += " First findings: " + human.Sentence(cell.Findings[:min(len(cell.Findings), mostListed)]...)
	}
	return why
}

// overloaded leaves out rate max, which saturates on purpose.
func overloaded(s result.Setting) bool { return s.Saturated && s.Rate != sweep.Max }

func saturationNotes(s result.Setting) []string {
	if !overloaded(s) {
		return nil
	}
	scope := ""
	if steady := slices.DeleteFunc(slices.Clone(s.Valid), func(c result.Cell) bool { return c.Saturated }); len(steady) > 0 {
		scope = fmt.Sprintf(" in %d of %d repeats", len(s.Valid)-len(steady), len(s.Valid))
	}
	return []string{"Saturated" + scope + ": pods arrived faster than they were bound, so latency measures the backlog and grows with the length of the storm."}
}

func rateNotes(s result.Setting) []string {
	switch limit, elsewhere := s.RateSetElsewhere(); {
	case elsewhere:
		return []string{"The " + limit.Label() + " set this rate, not the scheduling cycle. The cycle column compares the settings themselves."}
	case s.Rate != sweep.Max && s.PodsPerSecond > 1.05*float64(s.Rate):
		return []string{"Pods/s is above the offered rate because the pause after the last arrivals is not counted. Offer more pods."}
	}
	return nil
}

func unboundNotes(s result.Setting) []string {
	unbound := s.Pods.Offered - s.Pods.Bound
	if unbound == 0 {
		return nil
	}
	var kinds []string
	for _, kind := range []struct {
		pods int
		name string
	}{{s.Pods.Unschedulable, "unschedulable"}, {s.Pods.Pending, "without a verdict"}, {s.Pods.Lost, "lost"}} {
		if kind.pods > 0 {
			kinds = append(kinds, human.Count(kind.pods)+" "+kind.name)
		}
	}
	note := fmt.Sprintf("Never bound: %s of %s (%s).", human.Count(unbound), human.Plural(s.Pods.Offered, "pod"), strings.Join(kinds, ", "))
	if s.Rate != sweep.Max && s.LatencyMs != nil && s.LatencyMs.NeverBound > 0 {
		note += fmt.Sprintf(` Latency counts %s as infinitely late: a percentile among them reads "never".`, human.Count(s.LatencyMs.NeverBound))
	}
	return []string{note}
}

func unstartedNotes(s result.Setting) []string {
	if s.StartupMs == nil || s.LatencyMs == nil || s.StartupMs.NeverBound == s.LatencyMs.NeverBound {
		return nil
	}
	unstarted := int(s.StartupMs.NeverBound - s.LatencyMs.NeverBound)
	return []string{fmt.Sprintf("Bound but never Running, and so infinitely late in start-up: %s (%s rejected by a kubelet, %s deleted first).",
		human.Plural(unstarted, "pod"), human.Count(s.Rejected), human.Count(unstarted-s.Rejected))}
}

func waitingNotes(s result.Setting) []string {
	var notes []string
	for _, group := range s.Waiting[:min(len(s.Waiting), mostListed)] {
		expected := ""
		if group.Expected {
			expected = ", as the profile expects"
		}
		notes = append(notes, fmt.Sprintf("Unschedulable%s: %s of workload %s: %s", expected, human.Plural(group.Pods, "pod"), group.Workload, human.Sentence(group.Reason)))
	}
	if more := len(s.Waiting) - mostListed; more > 0 {
		notes = append(notes, fmt.Sprintf("Unschedulable for %s: see report show -o json.", human.Plural(more, "more reason")))
	}
	return notes
}

func sampleNotes(s result.Setting) []string {
	if s.Rate == sweep.Max || s.LatencyMs == nil {
		return nil
	}
	var needs []string
	for _, percentile := range []float64{50, 99} {
		if needed := result.SamplesNeeded(percentile); s.LatencyMs.Samples < needed {
			needs = append(needs, fmt.Sprintf("p%v needs %s", percentile, human.Count(needed)))
		}
	}
	if len(needs) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Too few samples: %s, where %s. Raise --pods or --repeats.", human.Count(s.LatencyMs.Samples), strings.Join(needs, " and "))}
}

func warningNotes(s result.Setting) []string {
	var notes []string
	for _, cell := range slices.Concat(s.Valid, s.Invalid) {
		for _, warning := range cell.Warnings {
			notes = append(notes, "Warning: "+human.Sentence(warning))
		}
	}
	if s.Preempted > 0 {
		notes = append(notes, "Evicted by preemption, any warm-up included: "+human.Plural(s.Preempted, "pod")+".")
	}
	if _, known := reportedCycleMs(s); known {
		notes = append(notes, "A cycle marked ~ is coarser: the scheduler's own mean, failed attempts included.")
	}
	if s.Retries > 0 {
		note := "Examined and cycle cover only the attempt that placed a pod. They leave out " + human.Plural(s.Retries, "earlier attempt")
		if s.Preempted > 0 {
			note += ", which is where preemption does its work"
		}
		notes = append(notes, note+".")
	}
	return notes
}
