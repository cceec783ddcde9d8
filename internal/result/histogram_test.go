package result_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
)

// nearestRank is the naive twin: whole numbers only, with the percentile in thousandths.
func nearestRank(sorted []int64, neverBound, thousandths int) (value int64, bound bool) {
	rank := max(1, (thousandths*(len(sorted)+neverBound)+99_999)/100_000)
	if rank > len(sorted) {
		return 0, false
	}
	return sorted[rank-1], true
}

func TestPercentileAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		total := []int{1 + random.IntN(12), 100, 1000, 1 + random.IntN(3000)}[random.IntN(4)]
		neverBound := []int{0, 0, 1, total / 100, random.IntN(total + 1)}[random.IntN(5)]
		h, values := result.NewHistogram(), make([]int64, total-neverBound)
		for i := range values {
			// So wide a spread puts neighbouring ranks into different buckets.
			values[i] = int64(math.Pow(float64(result.LongestLatency), random.Float64()))
			if err := h.RecordValue(values[i]); err != nil {
				t.Fatal(err)
			}
		}
		slices.Sort(values)
		for _, thousandths := range []int{0, 50_000, 90_000, 99_000, 99_900, 99_990, 100_000, random.IntN(100_000)} {
			got := result.PercentileMs(h, int64(neverBound), float64(thousandths)/1000)
			want, bound := nearestRank(values, neverBound, thousandths)
			if ns := int64(math.Round(got * 1e6)); bound == (got == result.Never) || bound && (ns < want || !h.ValuesAreEquivalent(ns, want)) {
				t.Fatalf("p%v of %d pods, %d never bound: got %v ms, want %d ns (bound: %t)", float64(thousandths)/1000, total, neverBound, got, want, bound)
			}
		}
	}
}

func TestNoSamplesHaveNoSummary(t *testing.T) {
	if got := result.Summarize(result.NewHistogram(), 0); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestSamplesNeeded(t *testing.T) {
	for percentile, want := range map[float64]int64{50: 5, 99: 299, 99.9: 2995} {
		if got := result.SamplesNeeded(percentile); got != want {
			t.Errorf("p%v needs %d, want %d", percentile, got, want)
		}
	}
}
