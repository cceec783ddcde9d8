package rest

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/podstorm/podstorm/internal/apiext"
)

type metrics struct {
	requests *prometheus.CounterVec
	watchers *prometheus.GaugeVec
	batches  prometheus.Summary
}

func (h *handler) routeMetrics() {
	h.metrics = metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fakeapi_requests_total", Help: "Requests received, by method and the pattern of their path.",
		}, []string{"method", "route"}),
		watchers: prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "fakeapi_watchers", Help: "Open watches, by resource."}, []string{"resource"}),
		batches:  prometheus.NewSummary(prometheus.SummaryOpts{Name: apiext.BatchMetric, Help: "Bindings or events in a batch."}),
	}
	all := prometheus.NewRegistry()
	all.MustRegister(h.registry.Collectors()...)
	all.MustRegister(h.metrics.requests, h.metrics.batches, h.metrics.watchers, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	h.mux.Handle(http.MethodGet+" "+apiext.MetricsPath, promhttp.HandlerFor(all, promhttp.HandlerOpts{}))
}
