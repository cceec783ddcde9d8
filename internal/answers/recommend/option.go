package recommend

import (
	"fmt"
	"math"
	"slices"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Standing says how a setting does against the limits.
type Standing string

// A setting meets or misses a limit only if its whole interval does.
const (
	Meets   Standing = "meets"
	Unclear Standing = "unclear"
	Misses  Standing = "misses"
)

// Option is one number of nodes sought, with its evidence.
type Option struct {
	// Percentage is the setting whose cells are used. Alike are the others that seek as many nodes.
	Percentage, NodesSought int
	Alike                   []int
	Standing                Standing
	// Why explains any standing but Meets.
	Why []string
	// PodsPerSecond is the geometric mean at rate max, held to any client limit, or 0.
	PodsPerSecond float64
	// Unheld is that mean as it was measured, if the limit lowered it, or 0.
	Unheld float64
	// Speedup is the ratio of PodsPerSecond to the current setting's.
	Speedup *stats.Interval
	// P99Ms is over the merged repeats, and nil unless it can be trusted.
	P99Ms *float64
	// Worse has, for each allowance, how much worse than at 100% the figure is, or nil.
	Worse []*stats.Interval

	byRate map[sweep.Rate]result.Setting
	// speed holds logarithms of pods a second.
	speed    stats.Sample
	meetsP99 bool
}

func (o *Option) mark(standing Standing, format string, args ...any) {
	if o.Standing != Misses {
		o.Standing = standing
	}
	o.Why = append(o.Why, fmt.Sprintf(format, args...))
}

func (o *Option) measureSpeed(qps float64) {
	rates := valuesOf(o.byRate[sweep.Max].Valid, metric.PodsPerSecond)
	if len(rates) == 0 || slices.Min(rates) <= 0 {
		return
	}
	if qps > 0 && slices.Max(rates) > qps {
		o.Unheld = math.Exp(stats.Of(stats.Logs(rates)).Mean)
		for i := range rates {
			// What a burst carried beyond the limit does not last.
			rates[i] = min(rates[i], qps)
		}
	}
	o.speed = stats.Of(stats.Logs(rates))
	o.PodsPerSecond = math.Exp(o.speed.Mean)
}

// judgeUnbound reports whether any pod was left unbound, which flatters every other figure.
func (o *Option) judgeUnbound(full *Option) bool {
	unbound, always := o.unbound()
	switch {
	case unbound == 0:
		return false
	case full != nil && always:
		if atFull, _ := full.unbound(); atFull == 0 {
			o.mark(Misses, "left pods unbound in every repeat, %d in all", unbound)
			return true
		}
	}
	o.mark(Unclear, "pods left unbound: %d", unbound)
	return true
}

func (o *Option) unbound() (pods int, inEveryRepeat bool) {
	for _, s := range o.byRate {
		repeats := 0
		for _, c := range s.Valid {
			pods += metric.Unbound(c)
			repeats += min(1, metric.Unbound(c))
		}
		inEveryRepeat = inEveryRepeat || repeats == len(s.Valid) && repeats >= MinRepeats
	}
	return pods, inEveryRepeat
}

// judgeP99 reports whether the setting has a p99 that can be trusted.
func (o *Option) judgeP99(limitMs float64, rate sweep.Rate, risk float64) bool {
	s := o.byRate[rate]
	merged := metric.P99.OfSetting(s)
	switch {
	case len(s.Valid) == 0:
		o.mark(Unclear, "no valid cell at %s pods/s", rate)
		return false
	case fallsBehind(s, risk):
		o.mark(Misses, "cannot keep up with %s pods/s", rate)
		return false
	case merged.State != metric.Trusted:
		o.mark(Unclear, "p99: %s", merged.Why)
		return false
	}
	for _, c := range s.Valid {
		if r := metric.P99.OfCell(c); r.State != metric.Trusted {
			o.mark(Unclear, "p99 of a repeat: %s", r.Why)
			return false
		}
	}
	o.P99Ms = &merged.Value
	typical := stats.Mean(stats.Of(stats.Logs(valuesOf(s.Valid, metric.P99))), risk).Exp()
	switch {
	case len(s.Valid) < MinRepeats:
		o.mark(Unclear, "p99 has too few repeats")
	case min(typical.Low, merged.Value) >= limitMs:
		o.mark(Misses, "p99 is over its limit")
	case max(typical.High, merged.Value) >= limitMs:
		o.mark(Unclear, "p99 may be over its limit")
	default:
		o.meetsP99 = true
	}
	return true
}

// fallsBehind tells a scheduler that is too slow for the rate from one that a stall saturated.
func fallsBehind(s result.Setting, risk float64) bool {
	if len(s.Valid) < MinRepeats || slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return !c.Saturated }) {
		return false
	}
	return stats.Mean(stats.Of(valuesOf(s.Valid, metric.PodsPerSecond)), risk).High < (1-LeastGain)*float64(s.Rate)
}

// judgeQuality reports whether the figure was measured.
func (o *Option) judgeQuality(a Allowance, full *Option, rate sweep.Rate, risk float64) bool {
	worse := a.worse(o.byRate[rate].Valid, full.byRate[rate].Valid)
	if len(worse) == 0 {
		o.Worse = append(o.Worse, nil)
		o.mark(Unclear, "%s was not measured", a.Metric.Name)
		return false
	}
	interval := stats.Mean(stats.Of(worse), risk)
	o.Worse = append(o.Worse, &interval)
	least, most := interval.Low, interval.High
	if a.Metric.EitherWay {
		least, most = max(least, -most), max(most, -least)
	}
	switch {
	case o == full:
	case len(worse) < MinRepeats:
		o.mark(Unclear, "%s has too few repeats", a.Metric.Name)
	case least > a.Share:
		o.mark(Misses, "%s is beyond its limit", a.Metric.Name)
	case most > a.Share:
		o.mark(Unclear, "%s may be beyond its limit", a.Metric.Name)
	}
	return true
}

// worse pairs cells by repeat, since a repeat offers every setting the same pods.
func (a Allowance) worse(cells, full []result.Cell) (worse []float64) {
	for _, c := range cells {
		i := slices.IndexFunc(full, func(other result.Cell) bool { return other.Repeat == c.Repeat })
		if i < 0 {
			continue
		}
		here, there := a.Metric.OfCell(c), a.Metric.OfCell(full[i])
		if !here.HasValue() || !there.HasValue() {
			continue
		}
		by := here.Value - there.Value
		if a.Metric.HigherIsBetter {
			by = there.Value - here.Value
		}
		if a.Metric.Unit != metric.Share {
			// A count of 0 at 100% stands for 1, which keeps the ratio finite.
			by /= max(1, there.Value)
		}
		worse = append(worse, by)
	}
	return worse
}

func valuesOf(cells []result.Cell, m metric.Metric) (values []float64) {
	for _, c := range cells {
		if r := m.OfCell(c); r.HasValue() {
			values = append(values, r.Value)
		}
	}
	return values
}
