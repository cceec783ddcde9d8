package fakeapi

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/podstorm/podstorm/fakeapi/internal/faults"
	"github.com/podstorm/podstorm/fakeapi/internal/timing"
	"github.com/podstorm/podstorm/internal/apiext"
)

// metrics time the server's two ways in as their users feel them, faults included.
type metrics struct {
	requests, throttled prometheus.Counter
	binds, intake       timing.Timer
	intakeSize          prometheus.Summary
}

func newMetrics() metrics {
	return metrics{
		requests:   prometheus.NewCounter(prometheus.CounterOpts{Name: apiext.ClientRequestsMetric, Help: "Requests for objects, less watches, leases and the coordinator's."}),
		throttled:  prometheus.NewCounter(prometheus.CounterOpts{Name: apiext.ClientThrottledMetric, Help: "Those of them that were answered with 429."}),
		binds:      timing.New(apiext.BindRequestMetric, "Time to answer a binding or a batch of them."),
		intake:     timing.New(apiext.IntakeMetric, "Time to create a group of a storm's objects."),
		intakeSize: prometheus.NewSummary(prometheus.SummaryOpts{Name: apiext.IntakeSizeMetric, Help: "Objects in such a group."}),
	}
}

func (m metrics) collectors() []prometheus.Collector {
	return []prometheus.Collector{m.requests, m.throttled, m.binds, m.intake, m.intakeSize}
}

func (m metrics) tookIn(objects int, began time.Time) {
	m.intake.Since(began)
	m.intakeSize.Observe(float64(objects))
}

// counting counts a request as it comes, so that the count has it before a watch shows its effect.
func (m metrics) counting(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		resource := faults.ResourceOf(r.URL.Path)
		if resource == "" || resource == "leases" || r.UserAgent() == apiext.CoordinatorAgent || faults.IsWatch(r) {
			next.ServeHTTP(w, r)
			return
		}
		m.requests.Inc()
		began, answer := time.Now(), &statusWriter{ResponseWriter: w}
		next.ServeHTTP(answer, r)
		if answer.status == http.StatusTooManyRequests {
			m.throttled.Inc()
		} else if resource == "pods/binding" {
			m.binds.Since(began)
		}
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
