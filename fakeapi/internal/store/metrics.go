package store

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/podstorm/podstorm/fakeapi/internal/timing"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/journal"
)

type metrics struct {
	latency                 prometheus.Histogram
	changes, written, bytes prometheus.Counter
	transactions            timing.Timer
	others                  []prometheus.Collector
}

func newMetrics() metrics {
	return metrics{
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    apiext.CommitMetric,
			Help:    "Time from the first write of an etcd transaction until its commit.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 17),
		}),
		changes:      prometheus.NewCounter(prometheus.CounterOpts{Name: "fakeapi_committed_changes_total", Help: "Changes to objects that etcd committed."}),
		written:      prometheus.NewCounter(prometheus.CounterOpts{Name: apiext.WrittenMetric, Help: "Those changes, less the ones to leases."}),
		bytes:        prometheus.NewCounter(prometheus.CounterOpts{Name: apiext.WrittenBytesMetric, Help: "The size of the objects that they wrote."}),
		transactions: timing.New(apiext.TransactionMetric, "Time that etcd took to answer a transaction."),
	}
}

func (m *metrics) committed(b *batch) {
	m.latency.Observe(time.Since(b.begun).Seconds())
	m.changes.Add(float64(len(b.changes)))
}

// transacted comes before any reader sees the batch.
func (m *metrics) transacted(b *batch, sent time.Time) {
	m.transactions.Since(sent)
	var objects, bytes int
	for _, change := range b.changes {
		if change.Key.Resource() == "leases" {
			continue
		}
		if objects++; change.Op != journal.Deleted {
			bytes += len(change.Object)
		}
	}
	m.written.Add(float64(objects))
	m.bytes.Add(float64(bytes))
}

// Expose adds metrics of the store's users to its own. It comes before Collectors.
func (s *Store) Expose(others ...prometheus.Collector) { s.metrics.others = others }

// Collectors returns the store's metrics.
func (s *Store) Collectors() []prometheus.Collector {
	return append([]prometheus.Collector{s.metrics.latency, s.metrics.changes, s.metrics.written, s.metrics.bytes, s.metrics.transactions}, s.metrics.others...)
}
