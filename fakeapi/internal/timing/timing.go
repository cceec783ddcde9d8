// Package timing is a metric of durations whose mean a stall does not hide in.
package timing

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/podstorm/podstorm/internal/apiext"
)

// Timer is a summary, and the sum of its squares. That sum over the summary's is
// the length of the call that a random moment falls in.
type Timer struct {
	summary prometheus.Summary
	squares prometheus.Counter
}

// New takes the summary's name and help.
func New(name, help string) Timer {
	return Timer{
		prometheus.NewSummary(prometheus.SummaryOpts{Name: name, Help: help}),
		prometheus.NewCounter(prometheus.CounterOpts{Name: name + apiext.SquaresSuffix, Help: "The sum of the squares of " + name + "."}),
	}
}

// Since records a call that ends now.
func (t Timer) Since(began time.Time) {
	seconds := time.Since(began).Seconds()
	t.summary.Observe(seconds)
	t.squares.Add(seconds * seconds)
}

// Describe is part of prometheus.Collector.
func (t Timer) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(t, out) }

// Collect is part of prometheus.Collector.
func (t Timer) Collect(out chan<- prometheus.Metric) {
	t.summary.Collect(out)
	t.squares.Collect(out)
}
