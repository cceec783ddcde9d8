package result

import (
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Series names a histogram, and is its tag in a cell's histogram log.
type Series string

// The series of a cell. The five stages add up to EndToEnd for each pod.
const (
	EndToEnd     Series = "end-to-end"
	Transport    Series = "transport"
	Creation     Series = "create"
	Queue        Series = "queue"
	Cycle        Series = "cycle"
	Bind         Series = "bind"
	GeneratorLag Series = "generator-lag"
	Startup      Series = "start-up"
	Kubelet      Series = "kubelet"
)

// Histograms holds a cell's raw distributions, in nanoseconds.
type Histograms map[Series]*hdrhistogram.Histogram

// LongestLatency is the largest value that a histogram takes.
const LongestLatency = 48 * time.Hour

// NewHistogram returns an empty histogram of nanoseconds, exact to three digits.
func NewHistogram() *hdrhistogram.Histogram {
	return hdrhistogram.New(1, int64(LongestLatency), 3)
}

// Summarize ranks neverBound pods above everything in h. It returns nil
// without any sample, where HdrHistogram would answer zero.
func Summarize(h *hdrhistogram.Histogram, neverBound int64) *Latency {
	samples := h.TotalCount() + neverBound
	if samples == 0 {
		return nil
	}
	at := func(percentile float64) float64 { return PercentileMs(h, neverBound, percentile) }
	return &Latency{P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: at(100), Samples: samples, NeverBound: neverBound}
}

// PercentileMs returns the nearest-rank percentile of h and neverBound pods
// together, of which there must be at least one.
func PercentileMs(h *hdrhistogram.Histogram, neverBound int64, percentile float64) float64 {
	bound := float64(h.TotalCount())
	// The epsilon keeps 99.9% of 1,000 at rank 999 despite binary fractions.
	rank := max(1, math.Ceil(percentile/100*(bound+float64(neverBound))-1e-7))
	if rank > bound {
		return Never
	}
	return float64(h.ValueAtPercentile(100*rank/bound)) / float64(time.Millisecond)
}
