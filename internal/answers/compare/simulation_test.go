package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// noise is the logarithm of what the machine does to the nth cell of a run.
type noise func(random *rand.Rand, n int) float64

var noises = map[string]noise{
	"normal": func(r *rand.Rand, _ int) float64 { return 0.08 * r.NormFloat64() },
	"stalls": func(r *rand.Rand, _ int) float64 {
		if r.IntN(20) == 0 {
			return -0.25 * r.ExpFloat64()
		}
		return 0.05 * r.NormFloat64()
	},
	"drift": func(r *rand.Rand, n int) float64 {
		return 0.3*math.Sin(float64(n)/15) - 0.01*float64(n) + 0.07*r.NormFloat64()
	},
	"second place is slower": func(r *rand.Rand, n int) float64 { return -0.06*float64(n%2) + 0.07*r.NormFloat64() },
}

// allPairs has a study's cells in its order, as if none settled. Paired still stops each check at its first verdict.
func allPairs(asked result.Comparison, pairs int) *result.Folder {
	f := &result.Folder{Run: result.Run{Comparison: &asked}, Cells: make([]result.Cell, 0, 2*pairs*len(asked.Pairings))}
	for repeat := range pairs {
		for _, pairing := range asked.Pairings {
			for _, point := range pairAt(pairing, repeat) {
				f.Cells = append(f.Cells, sound(point))
			}
		}
	}
	return f
}

// tally answers comparisons of up to 50 pairs, in which the new side has these multiples of the base's rate.
func tally(t *testing.T, runs int, machine noise, ratios ...float64) map[Verdict]int {
	random, verdicts := rand.New(rand.NewPCG(6, uint64(len(ratios)))), map[Verdict]int{}
	for range runs {
		f := allPairs(ask(len(ratios), sweep.Max), 50)
		for i := range f.Cells {
			c := &f.Cells[i]
			if c.PodsPerSecond *= math.Exp(machine(random, i)); c.Config == "new" {
				c.PodsPerSecond *= ratios[c.Nodes-1]
			}
		}
		verdicts[answer(t, f).Verdict]++
	}
	return verdicts
}

func TestPowerOnSyntheticSamples(t *testing.T) {
	for name, machine := range noises {
		if v := tally(t, 40, machine, 1); v[Regression] > 1 || v[Pass] < 36 {
			t.Errorf("%s, a build with itself: %v", name, v)
		}
		if v := tally(t, 20, machine, 0.75); v[Pass] > 0 || v[Regression] < 18 {
			t.Errorf("%s, 25%% slower: %v", name, v)
		}
	}
}

// At exactly the tolerance both verdicts are wrong, and each is as likely as it can be.
func TestRiskAtTheTolerance(t *testing.T) {
	const runs = 500
	for name, machine := range noises {
		if v := tally(t, runs, machine, 0.9); v[Pass] > Risk*runs || v[Regression] > Risk*runs {
			t.Errorf("%s: %v", name, v)
		}
	}
}

func TestRiskOverSeveralSettings(t *testing.T) {
	const runs = 200
	if v := tally(t, runs, noises["normal"], 0.9, 0.9, 0.9, 0.9, 0.9, 0.9); v[Pass] > 0 || v[Regression] > Risk*runs {
		t.Errorf("six at the tolerance: %v", v)
	}
	if v := tally(t, 20, noises["normal"], 1.2, 1, 0.75, 1); v[Pass] > 0 || v[Regression] < 18 {
		t.Errorf("one of four slower: %v", v)
	}
}
