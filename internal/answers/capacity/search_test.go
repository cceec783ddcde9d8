package capacity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var wide = span{20, 300_000}

// searched runs a search to its end, or for so many trials.
func searched(guess float64, limit int, try func(rate float64) Outcome) (Interval, int) {
	var trials []Trial
	for rate, more := wide.next(nil, guess); more && len(trials) < limit; rate, more = wide.next(trials, guess) {
		trials = append(trials, Trial{Rate: rate, Outcome: try(rate)})
	}
	return wide.conclude(trials), len(trials)
}

func heldIf(held bool) Outcome {
	if held {
		return Held
	}
	return Missed
}

func TestTheIntervalCoversAKnownCapacityAsOftenAsClaimed(t *testing.T) {
	const searches = 400
	for _, system := range []struct {
		name string
		// noise spreads a trial's own capacity, and flukes is the share of trials that toss a coin.
		noise, flukes float64
		limit         int
		decided       float64
	}{
		{"exact", 0, 0, 20, 1},
		{"quiet", 0.03, 0, 40, 0.95},
		{"noisy", 0.2, 0, 60, 0.9},
		{"noisy with flukes", 0.2, 0.1, 60, 0.6},
		{"stopped early", 0.2, 0.1, 14, 0},
		{"nearly all flukes", 0.2, 0.9, 60, 0},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		covered, decided := 0, 0
		var widths []float64
		var lengths []int
		for range searches {
			truth := 100 * math.Pow(100, random.Float64())
			found, trials := searched(truth*math.Exp(random.NormFloat64()/2), system.limit, func(rate float64) Outcome {
				if random.Float64() < system.flukes {
					return heldIf(random.IntN(2) == 0)
				}
				return heldIf(rate <= truth*math.Exp(system.noise*random.NormFloat64()))
			})
			if found.Low <= truth && (found.High == 0 || truth <= found.High) {
				covered++
			}
			if lengths = append(lengths, trials); found.Verdict == Found {
				decided, widths = decided+1, append(widths, found.High/found.Low)
			}
		}
		slices.Sort(widths)
		slices.Sort(lengths)
		t.Logf("%s: %d covered, %d decided, median of %d trials, median width %v", system.name, covered, decided, lengths[searches/2], widths[len(widths)/2:][:min(1, len(widths))])
		if covered < Confidence*searches || float64(decided) < system.decided*searches {
			t.Errorf("%s: of %d searches, %d covered the capacity and %d decided", system.name, searches, covered, decided)
		}
		if system.noise == 0 && slices.Max(widths) > 1.25 {
			t.Errorf("without noise, an interval's ends were %v times apart", slices.Max(widths))
		}
	}
}

func TestVerdicts(t *testing.T) {
	upTo := func(edge float64, beyond Outcome) func(float64) Outcome {
		return func(rate float64) Outcome {
			if rate <= edge {
				return Held
			}
			return beyond
		}
	}
	first := true
	for name, c := range map[string]struct {
		try       func(float64) Outcome
		limit     int
		want      Verdict
		low, high float64
	}{
		"nothing holds":          {upTo(0, Missed), 30, None, 0, 0},
		"nothing is valid":       {upTo(0, Void), 30, Undecided, 0, 0},
		"everything holds":       {upTo(unbounded, Missed), 30, AtLeast, wide.most, wide.most},
		"the harness gives out":  {upTo(5000, Void), 30, AtLeast, 4000, 5000},
		"the edge is the lowest": {upTo(21, Missed), 30, Found, 20, 21},
		"too few trials":         {upTo(5000, Missed), 6, Undecided, 0, 0},
		"the first trial stalls": {func(rate float64) Outcome {
			defer func() { first = false }()
			return heldIf(!first && rate <= 5000)
		}, 40, Found, 3500, 5000},
	} {
		got, trials := searched(1000, c.limit, c.try)
		if got.Verdict != c.want || got.Low < c.low || got.Low > c.high || got.Verdict == AtLeast && got.High != 0 || c.limit > 6 && trials == c.limit {
			t.Errorf("%s: %+v after %d trials", name, got, trials)
		}
	}
}
