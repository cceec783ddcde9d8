package scenario

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

func arrivals(pods int, arrival profile.Arrival, rate sweep.Rate, seed uint64) []time.Duration {
	times := make([]time.Duration, pods)
	schedule(times, arrival, rate, newRandom(seed, 0, arrivalStream))
	return times
}

func perSecond(times []time.Duration) []float64 {
	counts := make([]float64, times[len(times)-1]/time.Second+1)
	for _, at := range times {
		counts[at/time.Second]++
	}
	return counts
}

func TestEveryShapeStartsAtZeroAndKeepsTheMeanRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pods, rate := rapid.IntRange(1, 500).Draw(t, "pods"), rapid.Float64Range(0.01, 1e6).Draw(t, "rate")
		arrival := profile.Arrival{
			Shape: rapid.SampledFrom([]profile.Shape{profile.Constant, profile.Poisson, profile.Ramp, profile.Bursts}).Draw(t, "shape"),
			From:  rapid.Float64Range(0, 2).Draw(t, "from"),
			Size:  rapid.IntRange(1, 100).Draw(t, "size"),
		}
		times, before := arrivals(pods, arrival, sweep.Rate(rate), rapid.Uint64().Draw(t, "seed")), pods-1
		if arrival.Shape == profile.Bursts {
			before -= before % arrival.Size
		}
		if times[0] != 0 || !slices.IsSorted(times) || math.Abs(times[pods-1].Seconds()-float64(before)/rate) > 1e-8 {
			t.Fatalf("arrivals are %v", times)
		}
	})
}

func TestConstantAndBurstsAreExact(t *testing.T) {
	const ms = time.Millisecond
	if got, want := arrivals(4, profile.Arrival{Shape: profile.Constant}, 200, 1), []time.Duration{0, 5 * ms, 10 * ms, 15 * ms}; !slices.Equal(got, want) {
		t.Errorf("constant: got %v, want %v", got, want)
	}
	want := []time.Duration{0, 0, 0, 30 * ms, 30 * ms, 30 * ms, 60 * ms, 60 * ms}
	if got := arrivals(8, profile.Arrival{Shape: profile.Bursts, Size: 3}, 100, 1); !slices.Equal(got, want) {
		t.Errorf("bursts: got %v, want %v", got, want)
	}
}

func TestPoissonHasExponentialIndependentGaps(t *testing.T) {
	const pods, rate = 50_001, 50
	for seed := range uint64(3) {
		times := arrivals(pods, profile.Arrival{Shape: profile.Poisson}, rate, seed)
		gaps := make([]float64, pods-1)
		for i := range gaps {
			gaps[i] = (times[i+1] - times[i]).Seconds()
		}
		if r := stat.Correlation(gaps[1:], gaps[:len(gaps)-1], nil); math.Abs(r) > 4/math.Sqrt(pods) {
			t.Errorf("seed %d: neighbouring gaps correlate by %.4f", seed, r)
		}
		// Kolmogorov-Smirnov, at a significance of 0.001.
		slices.Sort(gaps)
		for i, gap := range gaps {
			if distance := math.Abs(1 - math.Exp(-rate*gap) - float64(i)/pods); distance > 1.95/math.Sqrt(pods) {
				t.Fatalf("seed %d: gaps are %.4f from exponential at %.4f s", seed, distance, gap)
			}
		}
		if mean, variance := stat.MeanVariance(perSecond(times)[:1000], nil); math.Abs(variance/mean-1) > 0.18 {
			t.Errorf("seed %d: counts have mean %.1f and variance %.1f", seed, mean, variance)
		}
	}
}

func TestRampIsLinear(t *testing.T) {
	const seconds, rate = 10, 1000
	for _, from := range []float64{0, 0.5, 1, 2} {
		counts := perSecond(arrivals(seconds*rate+1, profile.Arrival{Shape: profile.Ramp, From: from}, rate, 1))
		for second, got := range counts[:seconds] {
			if want := rate * (from + (2-2*from)*(float64(second)+0.5)/seconds); math.Abs(got-want) > 1.001 {
				t.Errorf("from %v: %v pods in second %d, want %v", from, got, second, want)
			}
		}
	}
}

func TestEveryDeckHoldsTheWeightsExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights, seed := rapid.SliceOfN(rapid.IntRange(1, 9), 1, 5).Draw(t, "weights"), rapid.Uint64().Draw(t, "seed")
		size := 0
		for _, weight := range weights {
			size += weight
		}
		mix, shorter := make([]uint16, 4*size), make([]uint16, size+1)
		deal(mix, weights, newRandom(seed, 0, mixStream))
		deal(shorter, weights, newRandom(seed, 0, mixStream))
		if !slices.Equal(shorter, mix[:len(shorter)]) {
			t.Fatalf("%v does not start %v", shorter, mix)
		}
		for deck := range slices.Chunk(mix, size) {
			counts := make([]int, len(weights))
			for _, workload := range deck {
				counts[workload]++
			}
			if !slices.Equal(counts, weights) {
				t.Fatalf("a deck is %v", deck)
			}
		}
	})
}

func TestWarmupIsAPhaseOfItsOwn(t *testing.T) {
	p := load(t, "cluster: {pools: [{nodes: 1}]}", "workloads: [{template: small, weight: 3}, {template: large, name: big, expect: wait}]",
		"load: {pods: 40, duration: 2s, warmup: 3, arrival: {shape: ramp}}", "sweep: {rate: [10, max]}")
	s, _, _ := newStorm(p, sweep.Point{Rate: 10})
	if s.Len() != 23 || s.Warmup() != 3 || s.At(1) != 100*time.Millisecond || s.At(3) != 0 || s.At(22) != 1900*time.Millisecond {
		t.Errorf("%d slots, %d to warm up, at %v", s.Len(), s.Warmup(), s.arrivals)
	}
	if got := countBy(stormPods(s)[3:], func(pod *corev1.Pod) string { return pod.Namespace }); got != "default=15 shop=5" {
		t.Errorf("the measured pods are %s", got)
	}
	atMax, _, _ := newStorm(p, sweep.Point{Rate: sweep.Max})
	if atMax.Len() != 43 || atMax.At(42) != 0 || !slices.Equal(atMax.mix[:23], s.mix) {
		t.Errorf("at max the mix is %v, and at 10 it is %v", atMax.mix, s.mix)
	}
	for slot, pod := range stormPods(s) {
		if got, ok := s.SlotOf(pod.Namespace, pod.Name); !ok || got != slot || s.Workload(slot).MayWait != (pod.Namespace == "shop") {
			t.Errorf("%s: slot %d, %v, of %+v", pod.Name, got, ok, s.Workload(slot))
		}
	}
}

func TestSlotOfKnowsOnlyTheStormsPods(t *testing.T) {
	s, _, _ := newStorm(load(t, "cluster: {pools: [{nodes: 1}]}", "workloads: [{template: small}]", "load: {pods: 10}"), sweep.Point{})
	for _, name := range []string{"", "1", "small", "small-", "small-10", "small-01", "small-+1", "small--1", "small-1x", "large-1", "small-placed1", "small-99999999999999999999"} {
		if slot, ok := s.SlotOf("default", name); ok {
			t.Errorf("%q is taken for slot %d", name, slot)
		}
	}
	if _, ok := s.SlotOf("shop", "small-1"); ok {
		t.Error("the namespace is ignored")
	}
}
