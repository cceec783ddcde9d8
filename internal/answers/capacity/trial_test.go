package capacity

import (
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func goodCell(point sweep.Point) result.Cell {
	return result.Cell{Point: point, Valid: true, PodsPerSecond: 1000, Pods: result.Pods{Offered: 900, Bound: 900}, LatencyMs: &result.Latency{P99: 5, Samples: 900}}
}

func TestJudging(t *testing.T) {
	objective, _ := ParseObjective("p99<100ms")
	limitedBy := func(limit result.Limit) func(*result.Cell) {
		return func(c *result.Cell) { c.Saturated, c.Bottleneck = true, &result.Bottleneck{Limit: limit} }
	}
	invalid := func(reasons ...string) func(*result.Cell) {
		return func(c *result.Cell) { c.Valid, c.InvalidBecause = false, reasons }
	}
	for name, c := range map[string]struct {
		change           func(*result.Cell)
		onFake, onServer Outcome
	}{
		"good":             {func(*result.Cell) {}, Held, Held},
		"slow":             {func(c *result.Cell) { c.LatencyMs.P99 = 100 }, Missed, Missed},
		"quick, saturated": {func(c *result.Cell) { c.Saturated = true }, Missed, Missed},
		"a pod unbound":    {func(c *result.Cell) { c.Pods.Bound-- }, Missed, Missed},
		"living off burst": {func(c *result.Cell) { c.ClientQPS = 299 }, Missed, Missed},
		"few samples":      {func(c *result.Cell) { c.LatencyMs.Samples = 100 }, Void, Void},
		"cycle":            {limitedBy(result.LimitCycle), Missed, Missed},
		"CPU":              {limitedBy(result.LimitCPU), Void, Void},
		"API":              {limitedBy(result.LimitAPI), Void, Missed},
		"undrained":        {invalid(result.Undrained + " 6s after"), Missed, Missed},
		"invalid":          {invalid(result.Undrained, "the generator fell behind"), Void, Void},
	} {
		cell := goodCell(sweep.Point{Scheduler: sweep.KubeScheduler, Rate: 300})
		c.change(&cell)
		if fake, server := judge(cell, objective, clientLimit(cell), true), judge(cell, objective, clientLimit(cell), false); fake.Outcome != c.onFake || server.Outcome != c.onServer {
			t.Errorf("%s: %+v on fakeapi, %+v on a server", name, fake, server)
		}
	}
}

func TestTheClientLimitDoesNotCapASchedulerThatBindsInBatches(t *testing.T) {
	objective, _ := ParseObjective("p99<100ms")
	for requests, want := range map[int64]Outcome{9: Held, 900: Missed} {
		first, trial := goodCell(sweep.Point{Scheduler: "mine", Rate: sweep.Max}), goodCell(sweep.Point{Scheduler: "mine", Rate: 60})
		first.ClientQPS, trial.ClientQPS = 50, 50
		first.Bottleneck = &result.Bottleneck{Figures: result.Strain{Server: &result.ServerStrain{Binds: result.Timed{Count: requests}}}}
		run := result.Run{Capacity: &result.Capacity{MinRate: 20, MaxRate: 1000}, Planned: []sweep.Point{first.Point, trial.Point}}
		if got := search(run, objective, first.Point, []result.Cell{first, trial}).Trials[0]; got.Outcome != want {
			t.Errorf("after %d requests for 900 pods: %+v", requests, got)
		}
	}
}

func TestAClusterThatChangesHasNoCapacity(t *testing.T) {
	objective, _ := ParseObjective("p99<100ms")
	for _, p := range []*profile.Profile{{Steps: []profile.Step{{Do: profile.Fail}}}, {Autoscaler: &profile.Autoscaler{}}, {Descheduler: &profile.Descheduler{}}} {
		if _, err := NewStudy(p, Request{Objective: objective, Budget: time.Hour, MinRate: 20}); err == nil || !strings.Contains(err.Error(), "no one capacity") {
			t.Errorf("%+v: got %v", p, err)
		}
	}
}

func TestTheAnswerFollowsFromAStudysCells(t *testing.T) {
	p, err := profile.Load("basic", profile.Overrides{Nodes: []int{100, 400}})
	if err != nil {
		t.Fatal(err)
	}
	objective, _ := ParseObjective("p99<100ms")
	study, err := NewStudy(p, Request{Objective: objective, Trial: time.Second, Budget: time.Hour, MinRate: 20})
	if err != nil {
		t.Fatal(err)
	}
	truth := func(p sweep.Point) float64 { return 200_000 / float64(p.Nodes) }
	var run result.Run
	var cells []result.Cell
	study.Describe(&run)
	for points := study.Next(nil); len(points) > 0; points = study.Next(cells) {
		for _, point := range points {
			cell := goodCell(point)
			cell.Saturated = float64(point.Rate) > truth(point)
			run.Planned, cells = append(run.Planned, point), append(cells, cell)
		}
	}
	a, err := Of(run, cells)
	if err != nil || len(a.Settings) != 2 || a.Verdict() != Found || !a.UpperBound {
		t.Fatalf("%+v, %v", a, err)
	}
	for _, s := range a.Settings {
		if s.Low > truth(s.Point) || s.High < truth(s.Point) || s.ResidentPods != leastWarmup {
			t.Errorf("%d nodes: %+v", s.Point.Nodes, s.Interval)
		}
	}
	if a, _ := Of(run, cells[1:]); a.Verdict() != Undecided {
		t.Errorf("with a cell missing: %v", a.Verdict())
	}
	cells[3].Valid, cells[3].Violations = false, 1
	if a, _ := Of(run, cells); a.Verdict() != Undecided {
		t.Errorf("with a violation: %v", a.Verdict())
	}
}
