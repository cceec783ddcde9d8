package store

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	latency prometheus.Histogram
	changes prometheus.Counter
}

func newMetrics() metrics {
	return metrics{
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    "fakeapi_commit_duration_seconds",
			Help:    "Time from the first write of an etcd transaction until its commit.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 17),
		}),
		changes: prometheus.NewCounter(prometheus.CounterOpts{Name: "fakeapi_committed_changes_total", Help: "Changes to objects that etcd committed."}),
	}
}

func (m metrics) committed(b *batch) {
	m.latency.Observe(time.Since(b.begun).Seconds())
	m.changes.Add(float64(len(b.changes)))
}

// Collectors returns the store's metrics.
func (s *Store) Collectors() []prometheus.Collector {
	return []prometheus.Collector{s.metrics.latency, s.metrics.changes}
}
