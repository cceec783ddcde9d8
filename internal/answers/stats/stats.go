// Package stats works out confidence intervals for means.
//
// Every interval takes a risk: the chance that the truth lies beyond one given end of it.
// A 95% interval has a risk of 0.025. Divide the risk by the number of intervals that one answer rests on.
// For a ratio, pass Logs of the values and take Exp of the interval.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is an estimate and its bounds. The bounds are infinite, which JSON cannot hold, while there are too few values.
type Interval struct{ Estimate, Low, High float64 }

func around(estimate, radius float64) Interval {
	return Interval{estimate, estimate - radius, estimate + radius}
}

// Bounded is false while there are too few values.
func (i Interval) Bounded() bool { return !math.IsInf(i.High, 1) }

// Exp turns an interval of logarithms into one of values or ratios.
func (i Interval) Exp() Interval {
	return Interval{math.Exp(i.Estimate), math.Exp(i.Low), math.Exp(i.High)}
}

// Logs takes the logarithms of positive values.
func Logs(values []float64) []float64 {
	logs := make([]float64, len(values))
	for i, v := range values {
		logs[i] = math.Log(v)
	}
	return logs
}

// Sample is all that an interval needs to know of some values.
type Sample struct {
	N int
	// Variance is 0 for fewer than two values.
	Mean, Variance float64
}

// Of sums up the values.
func Of(values []float64) Sample {
	switch len(values) {
	case 0:
		return Sample{}
	case 1:
		return Sample{N: 1, Mean: values[0]}
	}
	mean, variance := stat.MeanVariance(values, nil)
	return Sample{len(values), mean, max(0, variance)}
}

func (s Sample) squaredError() float64 { return s.Variance / float64(s.N) }

// Mean is Student's interval, for a number of values that was fixed before they were seen.
func Mean(s Sample, risk float64) Interval {
	if s.N < 2 {
		return around(s.Mean, math.Inf(1))
	}
	return around(s.Mean, student(float64(s.N-1)).Quantile(1-risk)*math.Sqrt(s.squaredError()))
}

// Difference is Welch's interval for the mean of b minus that of a, for independent samples of fixed sizes.
func Difference(a, b Sample, risk float64) Interval {
	if a.N < 2 || b.N < 2 {
		return around(b.Mean-a.Mean, math.Inf(1))
	}
	ea, eb := a.squaredError(), b.squaredError()
	if ea+eb == 0 {
		return around(b.Mean-a.Mean, 0)
	}
	freedom := (ea + eb) * (ea + eb) / (ea*ea/float64(a.N-1) + eb*eb/float64(b.N-1))
	return around(b.Mean-a.Mean, student(freedom).Quantile(1-risk)*math.Sqrt(ea+eb))
}

func student(freedom float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: freedom} }
