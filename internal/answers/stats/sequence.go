package stats

import (
	"math"
	"sync"
)

// Sequence is an interval for the mean that may be looked at after every value: the risk is that
// the truth ever lies beyond a given end, however long sampling goes on and whatever stops it.
//
// It holds the means against which the evidence has not reached 1/risk. For normal values of any
// variance the evidence is a martingale that starts at 1, so by Ville's inequality it gets there
// with a chance of at most risk.
func Sequence(s Sample, risk float64) Interval {
	t := rememberedT(s.N, risk)
	if math.IsInf(t, 1) {
		return around(s.Mean, t)
	}
	return around(s.Mean, t*math.Sqrt(s.squaredError()))
}

// knownT spares the search, since callers go over all earlier counts again after each value.
var knownT sync.Map

func rememberedT(n int, risk float64) float64 {
	key := [2]float64{float64(n), risk}
	t, known := knownT.Load(key)
	if !known {
		t = criticalT(float64(n), risk)
		knownT.Store(key, t)
	}
	return t.(float64)
}

// criticalT is the t statistic at which the evidence of n values reaches 1/risk, if any does.
func criticalT(n, risk float64) float64 {
	wanted := -math.Log(risk)
	if n < 2 || logEvidence(n, 1) <= wanted {
		return math.Inf(1)
	}
	low, high := 0.0, 1.0
	for range 40 {
		if middle := (low + high) / 2; logEvidence(n, middle) < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	return high * math.Sqrt((n-1)/(1-high*high))
}

// logEvidence is the logarithm of the likelihood ratio of the values' direction, which does not depend on their
// scale, averaged over a half-normal prior on mean/deviation. That prior suits 8 to 60 values best.
// With the supposed mean taken off the values, cosine is sum/sqrt(n * sum of squares), or t/sqrt(n-1+t²).
func logEvidence(n, cosine float64) float64 {
	explained := cosine * cosine * n / (n + 1)
	twoSided := -math.Log(n+1)/2 - n/2*math.Log1p(-explained)
	return twoSided + math.Log(2*student(n).CDF(cosine*n/math.Sqrt((n+1)*(1-explained))))
}
