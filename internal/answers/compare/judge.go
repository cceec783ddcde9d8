package compare

import (
	"fmt"
	"math"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	// resolution is that of a histogram. Values that happen to be equal show no smaller noise than this.
	resolution = 0.001
)

// supposedVariance stands in for that of a cell's logarithm until two repeats show it.
func supposedVariance(m metric.Metric) float64 {
	if m.Kind == metric.Counter && m.Unit == metric.Count {
		return 0.01 * 0.01
	}
	return 0.1 * 0.1
}

// logSample sums up logarithms of values or of ratios.
func logSample(logs []float64) stats.Sample {
	s := stats.Of(logs)
	s.Variance = max(s.Variance, resolution*resolution)
	return s
}

// verdictOn places an interval of the log ratio against the limit.
func (r Result) verdictOn(c Check, logRatio stats.Interval) Verdict {
	limit := math.Log1p(r.Limit(c))
	above, below := logRatio.Low > limit, logRatio.High < limit
	switch {
	case !above && !below:
		return Inconclusive
	case above == c.Metric.HigherIsBetter:
		return Pass
	}
	return Regression
}

func (r Result) decide(c *Check, logRatio stats.Interval) {
	c.Verdict, c.Change = r.verdictOn(*c, logRatio), new(math.Expm1(logRatio.Estimate))
	// A wide interval can overflow as a ratio.
	if ratio := logRatio.Exp(); ratio.Bounded() {
		c.Low, c.High = new(ratio.Low-1), new(ratio.High-1)
	}
}

// estimateNeed takes the interval that n repeats would give if they were like those so far.
func (r Result) estimateNeed(c *Check, have int, with func(n int) stats.Interval) {
	if c.Open() {
		c.Needed = stats.Needed(have, func(n int) bool { return r.verdictOn(*c, with(n)) != Inconclusive })
	}
}

// read returns a cell's figure, or why it cannot be compared.
func read(m metric.Metric, side string, cell result.Cell) (value float64, why string) {
	switch reading := m.OfCell(cell); {
	case !cell.Valid:
		return 0, fmt.Sprintf("a cell of the %s side is invalid: %s", side, strings.Join(cell.InvalidBecause, "; "))
	case reading.State != metric.Trusted && reading.State != metric.PodsUnbound:
		return 0, fmt.Sprintf("on the %s side, %s", side, reading.Why)
	case reading.Value == result.Never:
		return 0, fmt.Sprintf("on the %s side, %s is never, since pods were left unbound", side, m.Label)
	case cell.Pods.Bound == 0:
		return 0, fmt.Sprintf("the %s side bound no pods", side)
	default:
		return reading.Value, ""
	}
}

// unequalWork refuses a figure that was bought by binding fewer pods.
func unequalWork(base, next float64) string {
	switch {
	case next < base:
		return fmt.Sprintf("the new side bound fewer pods, %.10g against %.10g, so its figures do not compare", next, base)
	case base < next:
		return fmt.Sprintf("the base side bound fewer pods, %.10g against %.10g, so its figures do not compare", base, next)
	}
	return ""
}

// unfair says why two valid cells' figures would flatter a side, or mean nothing.
func unfair(m metric.Metric, base, next result.Cell) string {
	if reading := m.OfCell(next); reading.State == metric.PodsUnbound {
		return reading.Why + ": give the cluster room, or their workload expect: wait"
	}
	timed := m.Kind == metric.Throughput || m.Kind == metric.Latency
	if limit := next.BindingLimit(); timed && limit > 0 && next.PodsPerSecond > 1.1*limit && (base.BindingLimit() == 0 || base.BindingLimit() > limit) {
		return fmt.Sprintf("the new side has a lower client limit, of %v requests a second, and only its burst carried so short a storm: raise --pods", limit)
	}
	return ""
}

func noRatio(m metric.Metric) string {
	return m.Name + " is 0 in some cells, which gives no ratio: check it with report gate"
}
