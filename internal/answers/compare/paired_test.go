package compare

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// ask numbers its settings by their nodes, from 1.
func ask(settings int, rate sweep.Rate, figures ...string) result.Comparison {
	asked := result.Comparison{Tolerance: 0.1, Figures: figures}
	for i := range settings {
		base := sweep.Point{Scheduler: sweep.Schedworker, Config: "base", Nodes: i + 1, Rate: rate}
		next := base
		next.Config = "new"
		asked.Pairings = append(asked.Pairings, result.Pairing{Base: base, New: next})
	}
	return asked
}

func sound(p sweep.Point) result.Cell {
	return result.Cell{Point: p, Valid: true, PodsPerSecond: 1000, Pods: result.Pods{Offered: 500, Bound: 500},
		LatencyMs: &result.Latency{P99: 10, Samples: 500}, NodesExamined: new(100.0)}
}

func play(t *testing.T, asked result.Comparison, mostPairs int, edit func(*result.Cell)) *result.Folder {
	t.Helper()
	study, err := NewStudy(asked, mostPairs, time.Now().Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	return drive(study, edit)
}

func drive(study *Study, edit func(*result.Cell)) *result.Folder {
	f := new(result.Folder)
	study.Describe(&f.Run)
	for points := study.Next(nil); points != nil; points = study.Next(f.Cells) {
		for _, p := range points {
			f.Cells = append(f.Cells, sound(p))
			edit(&f.Cells[len(f.Cells)-1])
		}
	}
	return f
}

func answer(t *testing.T, f *result.Folder) Result {
	t.Helper()
	r, err := Paired(f)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func onNew(edit func(*result.Cell)) func(*result.Cell) {
	return func(c *result.Cell) {
		if c.Config == "new" {
			edit(c)
		}
	}
}

func TestVerdicts(t *testing.T) {
	throughput, latency, ofKube := ask(1, sweep.Max), ask(1, 100), ask(1, sweep.Max)
	ofKube.Pairings[0].Base.Scheduler, ofKube.Pairings[0].New.Scheduler = sweep.KubeScheduler, sweep.KubeScheduler
	for name, c := range map[string]struct {
		asked result.Comparison
		edit  func(*result.Cell)
		want  Verdict
		why   string
	}{
		"9% slower":        {throughput, func(c *result.Cell) { c.PodsPerSecond = 910 }, Pass, ""},
		"11% slower":       {throughput, func(c *result.Cell) { c.PodsPerSecond = 890 }, Regression, ""},
		"exactly 10%":      {throughput, func(c *result.Cell) { c.PodsPerSecond = 900 }, Inconclusive, ""},
		"9% later":         {latency, func(c *result.Cell) { c.LatencyMs.P99 = 10.9 }, Pass, ""},
		"11% later":        {latency, func(c *result.Cell) { c.LatencyMs.P99 = 11.1 }, Regression, ""},
		"a counter":        {ask(1, sweep.Max, "podsPerSecond", "nodesExaminedPerPod"), func(c *result.Cell) { *c.NodesExamined = 120 }, Regression, ""},
		"zero on both":     {ask(1, sweep.Max, "preempted"), func(*result.Cell) {}, Pass, ""},
		"zero on one":      {ask(1, sweep.Max, "preempted"), func(c *result.Cell) { c.Preempted = 3 }, Inconclusive, "no ratio"},
		"unmeasured":       {ask(1, sweep.Max, "cpuPerPod"), func(*result.Cell) {}, Inconclusive, "does not record"},
		"faster by fewer":  {throughput, func(c *result.Cell) { c.PodsPerSecond, c.Pods.Bound = 2000, 499 }, Inconclusive, "new side bound fewer"},
		"burst":            {ofKube, func(c *result.Cell) { c.ClientQPS, c.ClientBurst = 50, 500 }, Inconclusive, "lower client limit"},
		"one invalid cell": {throughput, func(c *result.Cell) { c.Valid = c.Repeat != 3 }, Inconclusive, "invalid"},
		"saturated":        {latency, func(c *result.Cell) { c.Saturated = true }, Inconclusive, "saturated"},
		"few samples":      {latency, func(c *result.Cell) { c.LatencyMs.Samples = 100 }, Inconclusive, "too few samples"},
		"never":            {latency, func(c *result.Cell) { c.LatencyMs.P99 = result.Never }, Inconclusive, "never"},
	} {
		r := answer(t, play(t, c.asked, 30, onNew(c.edit)))
		if why := r.Checks[0].Why; r.Verdict != c.want || !strings.Contains(why, c.why) || c.why == "" && why != "" {
			t.Errorf("%s: %s because %q, want %s because %q", name, r.Verdict, why, c.want, c.why)
		}
	}
}

func TestWhatCannotFailIsNotAsked(t *testing.T) {
	if _, err := NewStudy(ask(1, 100, "podsPerSecond"), 30, time.Now()); err == nil || !strings.Contains(err.Error(), "needs rate max") {
		t.Errorf("throughput at a fixed rate: %v", err)
	}
	r := answer(t, play(t, ask(1, sweep.Max), 30, func(c *result.Cell) { c.Pods.Bound = 50 }))
	if r.Verdict != Inconclusive || !strings.Contains(r.Checks[0].Why, "left unbound") {
		t.Errorf("with pods left unbound on both sides: %s because %q", r.Verdict, r.Checks[0].Why)
	}
}

func TestDamageRulesOutAPass(t *testing.T) {
	f := play(t, ask(1, sweep.Max), 30, func(*result.Cell) {})
	missing, damaged := *f, *f
	missing.Missing, damaged.Problems = []sweep.Point{{}}, []error{errors.New("cut short")}
	if all := [3]Verdict{answer(t, f).Verdict, answer(t, &missing).Verdict, answer(t, &damaged).Verdict}; all != [3]Verdict{Pass, Inconclusive, Inconclusive} {
		t.Errorf("whole, missing and damaged: %v", all)
	}
}

func wobble(c *result.Cell) { c.PodsPerSecond *= math.Exp(0.12 * float64(1-c.Repeat%2*2)) }

func TestNeededPairsDecide(t *testing.T) {
	needed := answer(t, play(t, ask(1, sweep.Max), 10, onNew(wobble))).Checks[0].Needed
	r := answer(t, play(t, ask(1, sweep.Max), 100, onNew(wobble)))
	if took := len(r.Checks[0].BaseValues); r.Verdict != Pass || needed < took || needed > took+4 {
		t.Errorf("%d were said to be needed, and %d gave %s", needed, took, r.Verdict)
	}
}

func TestSettledSettingsRestAndSidesTakeTurns(t *testing.T) {
	f := play(t, ask(2, sweep.Max), 100, onNew(func(c *result.Cell) {
		if c.Nodes == 2 {
			wobble(c)
		}
	}))
	pairs := map[int]int{}
	for i := 0; i < len(f.Cells); i += 2 {
		first := f.Cells[i]
		if pairs[first.Nodes]++; (first.Config == "base") != (first.Repeat%2 == 0) || f.Cells[i+1].Repeat != first.Repeat {
			t.Errorf("%s came before %s", first.ID(), f.Cells[i+1].ID())
		}
	}
	alone := answer(t, play(t, ask(1, sweep.Max), 100, onNew(wobble))).Checks[0]
	if pairs[1] > 7 || pairs[2] <= len(alone.BaseValues) {
		t.Errorf("pairs: %v; want few for the quiet setting, and for the other more than the %d that it takes alone", pairs, len(alone.BaseValues))
	}
}

func TestNoPairStartsTooLate(t *testing.T) {
	now := time.Unix(0, 0)
	study, err := NewStudy(ask(1, sweep.Max), MostPairs, now.Add(9*time.Second))
	if err != nil {
		t.Fatal(err)
	}
	study.now = func() time.Time { return now }
	f := drive(study, func(*result.Cell) { now = now.Add(time.Second) })
	if r := answer(t, f); len(f.Cells) != 8 || r.Verdict != Inconclusive || r.Checks[0].Needed != 6 {
		t.Errorf("%d cells gave %+v", len(f.Cells), r)
	}
}

func TestBadQuestions(t *testing.T) {
	for _, text := range []string{"", "10", "0.1", "0%", "-5%", "100%", "NaN%", "ten%"} {
		if _, err := ParseTolerance(text); err == nil {
			t.Errorf("%q is taken as a tolerance", text)
		}
	}
	for _, figure := range []string{"p99", "speed", "nodesUsed"} {
		if _, err := NewStudy(ask(1, sweep.Max, figure), 1, time.Time{}); err == nil || !strings.Contains(err.Error(), figure) {
			t.Errorf("%s at rate max: %v", figure, err)
		}
	}
}
