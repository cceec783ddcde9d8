package worker

import (
	"fmt"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiext"
)

type metrics struct {
	attempts, queued, members atomic.Int64
	bindings                  prometheus.Counter
	conflicts                 *prometheus.CounterVec
}

// newMetrics takes a nil registry.
func newMetrics(registry prometheus.Registerer) (*metrics, error) {
	named := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Namespace: "schedworker", Name: name, Help: help}
	}
	read := func(value *atomic.Int64) func() float64 { return func() float64 { return float64(value.Load()) } }
	m := &metrics{
		bindings:  prometheus.NewCounter(prometheus.CounterOpts(named("bindings_total", "Bindings that the server accepted."))),
		conflicts: prometheus.NewCounterVec(prometheus.CounterOpts(named("conflicts_total", "Bindings refused in a batch, by cause.")), []string{apiext.CauseLabel}),
	}
	for _, cause := range apiext.Causes() {
		m.conflicts.WithLabelValues(string(cause))
	}
	if registry == nil {
		return m, nil
	}
	for _, collector := range []prometheus.Collector{
		m.bindings, m.conflicts,
		prometheus.NewCounterFunc(prometheus.CounterOpts(named("attempts_total", "Scheduling cycles.")), read(&m.attempts)),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts(named("queued_pods", "Pods that wait for a cycle, the unschedulable included.")), read(&m.queued)),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts(named("members", "Workers that share the pods; 0 on standby.")), read(&m.members)),
	} {
		if err := registry.Register(collector); err != nil {
			return nil, fmt.Errorf("worker.Options.Metrics: give each worker a registry of its own: %w", err)
		}
	}
	return m, nil
}

func (m *metrics) observe(load engine.Load) {
	m.attempts.Store(int64(load.Attempts))
	m.queued.Store(int64(load.Queued))
}
