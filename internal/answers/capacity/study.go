package capacity

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// mostTrialPods bounds a trial's memory, and so the rate.
	mostTrialPods = 1_000_000
	// leastWarmup opens the scheduler's connections.
	leastWarmup = 10

	defaultTrial, shortestDefaultTrial = 3 * time.Second, 2 * time.Second
)

// Request is what the user asks for.
type Request struct {
	Objective metric.Requirement
	// Trial is 0 to let the profile decide.
	Trial, Budget time.Duration
	MinRate       float64
	// ExistingServer says that the run is against an API server that it did not start.
	ExistingServer bool
}

// Study chooses the trials of a run.
type Study struct {
	objective metric.Requirement
	settings  []sweep.Point
	// run has the question, the server and the cells planned so far.
	run      result.Run
	deadline time.Time
}

// NewStudy replaces p's load with that of a trial. The budget runs from now.
func NewStudy(p *profile.Profile, r Request) (*Study, error) {
	switch {
	case r.Trial > 0:
	case p.Load.Duration.Duration > 0:
		r.Trial = max(p.Load.Duration.Duration, shortestDefaultTrial)
	default:
		r.Trial = defaultTrial
	}
	question := &result.Capacity{
		Objective: r.Objective.String(), TrialSeconds: r.Trial.Seconds(), BudgetSeconds: r.Budget.Seconds(),
		TrialPods: max(p.Load.MinPods, samplesFor(r.Objective.Metric), 10*p.Load.Arrival.Size),
		MinRate:   r.MinRate, MaxRate: float64(int(mostTrialPods / r.Trial.Seconds())),
	}
	switch {
	case r.Budget <= r.Trial:
		return nil, fmt.Errorf("--budget %v leaves no room for a trial of %v: a setting takes about 15", r.Budget, r.Trial)
	case p.Load.Arrival.Shape == profile.Ramp:
		return nil, errors.New("a ramp sustains no rate: choose another load.arrival.shape")
	case p.Load.Arrival.Shape == profile.Trace:
		return nil, errors.New("a trace sets its own arrivals and sustains no rate: choose another load.arrival.shape")
	case len(p.Steps) > 0 || p.Autoscaler != nil || p.Descheduler != nil:
		return nil, errors.New("a cluster that changes during a trial has no one capacity: remove the profile's steps, descheduler and pools' autoscale")
	case len(p.Faults) > 0:
		return nil, errors.New("a fault would decide every trial: remove the profile's faults")
	case p.Kubelets == nil && strings.HasPrefix(r.Objective.Metric.Name, "startup"):
		return nil, fmt.Errorf("%s needs kubelets: add --kubelets", r.Objective.Metric.Name)
	case question.MinRate >= question.MaxRate:
		return nil, fmt.Errorf("a trial has at most %d pods: lower --min-rate or --trial", mostTrialPods)
	case question.TrialPods > mostTrialPods:
		return nil, fmt.Errorf("a trial has at most %d pods: lower load.minPods or load.arrival.size", mostTrialPods)
	}
	load := &p.Load
	load.Churn, load.Warmup = true, max(load.Warmup, leastWarmup)
	question.WarmupPods = load.Warmup
	load.Pods, load.MinPods, load.Duration.Duration = 0, question.TrialPods, r.Trial
	if load.Drain.Duration == 0 {
		load.Drain.Duration = max(2*r.Trial, 5*time.Second) + time.Duration(min(2*r.Objective.Limit, 3.6e6))*time.Millisecond
	}
	p.Repeats, p.Sweep.Rates, p.Thresholds = 1, []sweep.Rate{sweep.Max}, nil
	s := &Study{objective: r.Objective, settings: p.Cells(), run: result.Run{Capacity: question}, deadline: time.Now().Add(r.Budget)}
	if r.ExistingServer {
		// Should it be a fakeapi, the search only runs a few trials more than its answer needs.
		s.run.APIServer = &result.APIServer{}
	}
	return s, nil
}

// samplesFor is never less than p99 needs, which is also enough to see a backlog grow.
func samplesFor(m metric.Metric) int {
	if m.Name == "p999" {
		return int(result.SamplesNeeded(99.9))
	}
	return int(result.SamplesNeeded(99))
}

// Describe records the question.
func (s *Study) Describe(run *result.Run) { run.Capacity = s.run.Capacity }

// Next starts with a short cell at rate max for each setting. Then the unfinished settings take turns, one trial each.
func (s *Study) Next(finished []result.Cell) []sweep.Point {
	if len(s.run.Planned) == 0 {
		s.run.Planned = slices.Clone(s.settings)
		return s.settings
	}
	var due *sweep.Point
	fewest := 0
	for _, point := range s.settings {
		setting := search(s.run, s.objective, point, finished)
		rate, more := spanOf(s.run.Capacity).next(setting.Trials, setting.guess)
		if !more || setting.final || !s.affords(rate) || due != nil && len(setting.Trials) >= fewest {
			continue
		}
		for point.Rate = sweep.Rate(rate); slices.Contains(s.run.Planned, point); {
			point.Repeat++
		}
		due, fewest = &point, len(setting.Trials)
	}
	if due == nil {
		return nil
	}
	s.run.Planned = append(s.run.Planned, *due)
	return []sweep.Point{*due}
}

func (s *Study) affords(rate float64) bool {
	q := s.run.Capacity
	return float64(q.WarmupPods)/rate+max(q.TrialSeconds, float64(q.TrialPods)/rate) < time.Until(s.deadline).Seconds()
}
