package scenario

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// schedule fills in arrival times. The first is 0. The last is where a constant
// rate would put it, so the mean rate is exact, unless it arrives with its burst.
//
// Times must be the same on every platform. So there is no logarithm here, only
// operations that IEEE 754 defines to the bit, and each product that feeds a sum
// is converted to float64, which keeps the compiler from fusing the two.
func schedule(times []time.Duration, arrival profile.Arrival, rate sweep.Rate, random *rand.Rand) {
	last := len(times) - 1
	if last < 1 {
		return
	}
	span := float64(last) * float64(time.Second) / float64(rate)
	fraction := shape(arrival, last, random)
	for i := 1; i <= last; i++ {
		times[i] = time.Duration(math.Round(min(fraction(i), 1) * span))
	}
	if arrival.Shape != profile.Bursts {
		times[last] = time.Duration(math.Round(span))
	}
	slices.Sort(times)
}

// shape returns the share of the whole span at which pod i of 0 to last arrives, in any order.
func shape(arrival profile.Arrival, last int, random *rand.Rand) func(i int) float64 {
	even := func(i int) float64 { return float64(i) / float64(last) }
	switch arrival.Shape {
	case profile.Poisson:
		// Given their number, the arrivals of a Poisson process are independent and uniform.
		return func(int) float64 { return random.Float64() }
	case profile.Ramp:
		return func(i int) float64 { return rampTime(arrival.From, even(i)) }
	case profile.Bursts:
		return func(i int) float64 { return even(i - i%arrival.Size) }
	}
	return even
}

// rampTime solves from·t + (1-from)·t² = share, in the form that is stable when from is near 1.
func rampTime(from, share float64) float64 {
	discriminant := float64(from*from) + float64(4*(1-from)*share)
	return 2 * share / (from + math.Sqrt(max(0, discriminant)))
}
