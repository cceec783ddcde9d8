package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	const within = 1e-3
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestIntervalsAgreeWithTables(t *testing.T) {
	// Student's t at 97.5% is 2.776 with 4 degrees of freedom, and 2.306 with 8.
	s := Of([]float64{1, 2, 3, 4, 5})
	near(t, "Mean's upper end", Mean(s, 0.025).High, 3+2.776*math.Sqrt(2.5/5))
	near(t, "Difference's lower end", Difference(s, Sample{5, 7, 2.5}, 0.025).Low, 4-2.306)
	near(t, "the same where one side is constant", Difference(s, Sample{50, 7, 0}, 0.025).Low, 4-2.776*math.Sqrt(2.5/5))
}

func TestTooFewValuesBoundNothing(t *testing.T) {
	one, five := Of([]float64{3}), Of([]float64{3, 3, 3, 3, 3})
	for name, i := range map[string]Interval{
		"Mean": Mean(one, 0.01), "Mean of none": Mean(Of(nil), 0.01), "Difference": Difference(one, five, 0.01), "Sequence": Sequence(five, 0.01),
	} {
		if i.Bounded() || !math.IsInf(i.Low, -1) {
			t.Errorf("%s is %v", name, i)
		}
	}
	if i := Sequence(Sample{N: 6, Mean: 3}, 0.01); i != (Interval{3, 3, 3}) {
		t.Errorf("six equal values give %v", i)
	}
}

// The naive twin integrates the likelihood over the deviation, with density 1/deviation, and over the effect.
func TestEvidenceIsTheLikelihoodRatio(t *testing.T) {
	for _, values := range [][]float64{{0.3, 1.2, -0.4}, {1, 2, 1.5, 0.2, 3, -1, 0.7}, {-1, -2, 0.5, -0.3}} {
		likelihood := func(effect float64) (total float64) {
			for logDeviation := -5.0; logDeviation < 7; logDeviation += 0.02 {
				exponent, deviation := 0.0, math.Exp(logDeviation)
				for _, v := range values {
					exponent -= (v/deviation-effect)*(v/deviation-effect)/2 + logDeviation
				}
				total += math.Exp(exponent)
			}
			return total
		}
		const step = 0.02
		var mixed, sum, squares float64
		for effect := step / 2; effect < 8; effect += step {
			mixed += likelihood(effect) * math.Sqrt(2/math.Pi) * math.Exp(-effect*effect/2) * step
		}
		for _, v := range values {
			sum, squares = sum+v, squares+v*v
		}
		n := float64(len(values))
		near(t, "the log evidence", logEvidence(n, sum/math.Sqrt(n*squares)), math.Log(mixed/likelihood(0)))
	}
}

func TestSequenceSurvivesLookingAfterEveryValue(t *testing.T) {
	const runs, looks, risk = 20000, 200, 0.01
	var sequential, fixed [looks + 1]float64
	for n := 1; n <= looks; n++ {
		sequential[n], fixed[n] = Sequence(Sample{n, 0, 1}, risk).High, Mean(Sample{n, 0, 1}, risk).High
	}
	missRate := func(radius []float64) float64 {
		random, misses := rand.New(rand.NewPCG(1, 2)), 0
		for range runs {
			var sum, squares float64
			for n := 1.0; n <= looks; n++ {
				v := random.NormFloat64()
				if sum, squares = sum+v, squares+v*v; sum/n > radius[int(n)]*math.Sqrt((squares-sum*sum/n)/(n-1)) {
					misses++
					break
				}
			}
		}
		return float64(misses) / runs
	}
	if rate := missRate(sequential[:]); rate > risk || rate < risk/4 {
		t.Errorf("the sequence missed the mean in %v of the runs: want at most %v, and not so few that it wastes values", rate, risk)
	}
	if rate := missRate(fixed[:]); rate < 5*risk {
		t.Errorf("Student's interval missed in only %v, so the test does not look often enough", rate)
	}
}

func TestNeeded(t *testing.T) {
	for _, c := range []struct{ have, from, want int }{{0, 7, 7}, {9, 7, 10}, {3, MostNeeded, MostNeeded}, {3, MostNeeded + 1, 0}} {
		if got := Needed(c.have, func(n int) bool { return n >= c.from }); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
