package recommend

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// truth is what a percentage really does. A p99 of 0 runs no fixed rate.
type truth struct {
	percentage       int
	speed, lost, p99 float64
}

type study struct {
	truths         []truth
	nodes, repeats int
	// noise is the deviation of a repeat's figures, as a share of each.
	noise float64
	edit  func(*result.Cell)
}

func (s study) advise(seed uint64, limits Limits) Advice {
	random := rand.New(rand.NewPCG(seed, 1))
	noisy := func(v float64) float64 { return v * math.Exp(s.noise*random.NormFloat64()) }
	var settings []result.Setting
	for _, truth := range s.truths {
		for _, rate := range []sweep.Rate{sweep.Max, 50} {
			if rate != sweep.Max && truth.p99 == 0 {
				continue
			}
			setting := result.Setting{Point: sweep.Point{Scheduler: sweep.KubeScheduler, Nodes: s.nodes, Percentage: truth.percentage, Rate: rate}}
			setting.LatencyMs = &result.Latency{}
			for repeat := range s.repeats {
				c := result.Cell{Point: setting.Point, Valid: true, Pods: result.Pods{Offered: 500, Bound: 500}, Saturated: rate == sweep.Max,
					PodsPerSecond: noisy(truth.speed), LatencyMs: &result.Latency{P99: noisy(truth.p99), Samples: 500},
					Quality: &result.Quality{NodesUsed: 100, Choices: &result.Choices{Pods: 100, ScoreLostShare: noisy(truth.lost)}}}
				if c.Repeat = repeat; s.edit != nil {
					s.edit(&c)
				}
				setting.Valid, setting.Saturated = append(setting.Valid, c), setting.Saturated || c.Saturated
				setting.LatencyMs.P99 += c.LatencyMs.P99 / float64(s.repeats)
				setting.LatencyMs.Samples += c.LatencyMs.Samples
			}
			settings = append(settings, setting)
		}
	}
	return Advise(settings, limits, func(string) int { return 0 })[0]
}

func (s study) changes(runs int) (changes int) {
	for seed := range runs {
		if s.advise(uint64(seed), DefaultLimits()).Verdict == Change {
			changes++
		}
	}
	return changes
}

func alike(lost, p99 float64) (truths []truth) {
	const speed = 300
	for _, percentage := range []int{0, 2, 5, 20, 30, 50, 70} {
		truths = append(truths, truth{percentage, speed, lost, p99})
	}
	return append(truths, truth{100, speed, 0, p99})
}

func TestNoiseIsNoReasonToChange(t *testing.T) {
	const runs = 400
	for name, truths := range map[string][]truth{
		"well within the limits": alike(0.001, 20), "at the limit of quality": alike(0.0097, 20), "at the limit of p99": alike(0.001, 980),
	} {
		for _, repeats := range []int{3, 5, 12} {
			if changes := (study{truths: truths, nodes: 5000, repeats: repeats, noise: 0.2}).changes(runs); changes > runs/40 {
				t.Errorf("%s, %d repeats: %d of %d studies of equal settings advised a change", name, repeats, changes, runs)
			}
		}
	}
}

func TestARealGainIsFoundAndItsIntervalHoldsIt(t *testing.T) {
	s := study{truths: []truth{{0, 200, 0.002, 0}, {2, 400, 0.05, 0}, {5, 300, 0.004, 0}, {100, 60, 0, 0}}, nodes: 5000, repeats: 5, noise: 0.1}
	found := 0
	for seed := range uint64(200) {
		a := s.advise(seed, DefaultLimits())
		if a.Verdict == Change && a.Choice.Percentage != 5 {
			t.Fatalf("seed %d chose %d", seed, a.Choice.Percentage)
		}
		if a.Verdict == Change && a.Choice.Speedup.Low < 1.5 && a.Choice.Speedup.High > 1.5 {
			found++
		}
	}
	if found < 180 {
		t.Errorf("found in %d of 200 studies", found)
	}
}

func TestVerdicts(t *testing.T) {
	fast, current, full := truth{2, 400, 0.004, 20}, truth{0, 200, 0.002, 30}, truth{100, 60, 0, 90}
	three := []truth{fast, current, full}
	at := func(percentage int, edit func(*result.Cell)) func(*result.Cell) {
		return func(c *result.Cell) {
			if c.Percentage == percentage {
				edit(c)
			}
		}
	}
	unbind := func(c *result.Cell) { c.Pods.Bound-- }
	swamp := func(c *result.Cell) {
		if c.Rate != sweep.Max {
			c.Saturated, c.PodsPerSecond = true, 30
		}
	}
	p99 := func(ms float64) func(*Limits) { return func(l *Limits) { l.P99Ms, l.P99Required = ms, true } }
	limited := func(c *result.Cell) { c.ClientQPS = 50 }
	unscored := func(c *result.Cell) { c.Quality.Choices = nil }
	for _, c := range []struct {
		name    string
		study   study
		limit   func(*Limits)
		verdict Verdict
		doubt   Doubt
		choice  int
	}{
		{"faster", study{truths: three}, nil, Change, "", 2},
		{"faster but worse", study{truths: []truth{{2, 400, 0.05, 20}, current, full}}, nil, Keep, "", 0},
		{"100% loses as much", study{truths: []truth{{2, 400, 0.055, 20}, {0, 200, 0.052, 30}, {100, 60, 0.05, 90}}}, nil, Change, "", 2},
		{"current places badly", study{truths: []truth{{0, 200, 0.05, 30}, full}}, nil, Change, "", 100},
		{"tiny gain", study{truths: []truth{{2, 204, 0.004, 20}, current, full}}, nil, Keep, "", 0},
		{"faster by leaving pods", study{truths: three, edit: at(2, unbind)}, nil, Keep, "", 0},
		{"faster but swamped", study{truths: three, edit: at(2, swamp)}, nil, Keep, "", 0},
		{"p99 out of reach", study{truths: three}, p99(10), NoneMeets, "", 0},
		{"client limit", study{truths: three, edit: limited}, nil, RateLimited, "", 0},
		{"client limit without 100%", study{truths: three[:2], edit: limited}, nil, CannotTell, NoFullSearch, 0},
		{"client limit, p99 met", study{truths: three, edit: limited}, p99(50), RateLimited, "", 0},
		{"client limit, p99 missed", study{truths: three, edit: limited}, p99(1), NoneMeets, "", 0},
		{"client limit, p99 met by another", study{truths: three, edit: limited}, p99(25), Change, "", 2},
		{"client limit, p99 not measured", study{truths: alike(0, 0), edit: limited}, p99(50), CannotTell, NoP99, 0},
		{"faster than the client limit allows", study{truths: three, edit: func(c *result.Cell) {
			c.ClientQPS, c.ClientBurst, c.Seconds = 50, 100, 500/c.PodsPerSecond
		}}, nil, Change, "", 2},
		{"small cluster, p99 met", study{truths: three, nodes: 100}, p99(50), SmallCluster, "", 0},
		{"small cluster, p99 missed", study{truths: three, nodes: 100}, p99(1), NoneMeets, "", 0},
		{"small cluster, p99 of one repeat", study{truths: three, nodes: 100, repeats: 1}, p99(1), CannotTell, UnclearLimits, 0},
		{"small cluster, p99 not measured", study{truths: alike(0, 0), nodes: 100}, p99(50), CannotTell, NoP99, 0},
		{"no scores", study{truths: three, edit: unscored}, nil, CannotTell, NoQuality, 0},
		{"no scores, and no limit on them", study{truths: three, edit: unscored},
			func(l *Limits) { a, _ := ParseAllowance("scoreLost=none"); l.Allow(a) }, Change, "", 2},
		{"client limit above 100%", study{truths: three, edit: func(c *result.Cell) { c.ClientQPS = 150 }}, nil, Keep, "", 0},
		{"small cluster", study{truths: three, nodes: 100}, nil, SmallCluster, "", 0},
		{"same nodes", study{truths: []truth{fast, {5, 100, 0, 20}}, nodes: 1000}, nil, CannotTell, SameNodes, 0},
		{"two repeats", study{truths: three, repeats: 2}, nil, CannotTell, TooFewRepeats, 0},
		{"all leave pods", study{truths: three, edit: unbind}, nil, CannotTell, PodsUnbound, 0},
		{"no 100%", study{truths: three[:2]}, nil, CannotTell, NoFullSearch, 0},
		{"no current", study{truths: []truth{fast, full}}, nil, CannotTell, NoCurrent, 0},
		{"older result", study{truths: three, edit: func(c *result.Cell) { c.Quality = nil }}, nil, CannotTell, NoQuality, 0},
		{"all swamped", study{truths: three, edit: swamp}, nil, CannotTell, NoP99, 0},
		{"few samples", study{truths: three, edit: func(c *result.Cell) { c.LatencyMs.Samples = 200 }}, nil, CannotTell, NoP99, 0},
		{"p99 without a rate", study{truths: alike(0, 0)}, p99(50), CannotTell, NoP99, 0},
		{"overlap", study{truths: alike(0, 0), noise: 0.2}, nil, CannotTell, Overlap, 0},
		{"fewer nodes used", study{truths: three, edit: at(2, func(c *result.Cell) { c.Quality.NodesUsed = 80 })},
			func(l *Limits) { a, _ := ParseAllowance("nodesUsed=10%"); l.Allow(a) }, Keep, "", 0},
	} {
		s, limits := c.study, DefaultLimits()
		if s.nodes == 0 {
			s.nodes = 5000
		}
		if s.repeats == 0 {
			s.repeats = 5
		}
		if s.noise = max(s.noise, 0.01); c.limit != nil {
			c.limit(&limits)
		}
		a := s.advise(1, limits)
		if chosen := c.verdict == Change || c.verdict == Keep; a.Verdict != c.verdict || a.Doubt != c.doubt || chosen != (a.Choice != nil) || chosen && a.Choice.Percentage != c.choice {
			t.Errorf("%s: %s %s, choosing %+v", c.name, a.Verdict, a.Doubt, a.Choice)
		}
	}
}

func TestSettingsThatSeekAsManyNodesAreOne(t *testing.T) {
	a := study{truths: []truth{{0, 200, 0, 0}, {10, 400, 0, 0}, {100, 60, 0, 0}}, nodes: 5000, repeats: 5}.advise(1, DefaultLimits())
	if a.Verdict != Keep || !slices.Equal(a.Current.Alike, []int{10}) {
		t.Errorf("%s, with %+v", a.Verdict, a.Current)
	}
}

func TestBadAllowancesAreRefused(t *testing.T) {
	for _, text := range []string{"", "scoreLost", "scoreLost=2", "scoreLost=-1%", "scoreLost=NaN%", "scoreLost<=2%", "p99=2%", "scorelost=2%", "scoreLost=Inf%", "p99=none"} {
		if _, err := ParseAllowance(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
