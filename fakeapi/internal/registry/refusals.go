package registry

import (
	"errors"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/internal/apiext"
)

// BindingConflict is a binding's 409, with what a batch's answer adds to it.
type BindingConflict struct {
	error
	Cause   apiext.Cause
	Version uint64
}

func (c *BindingConflict) Unwrap() error { return c.error }

func bindingConflict(pod *corev1.Pod, why error) error {
	return apierrors.NewConflict(corev1.Resource("pods/binding"), pod.Name, why)
}

// bindingMetrics counts the answers to bindings.
type bindingMetrics struct{ bound, refused *prometheus.CounterVec }

func newBindingMetrics() bindingMetrics {
	m := bindingMetrics{
		bound: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: apiext.BoundMetric, Help: "Bindings committed, by whether they were checked.",
		}, []string{apiext.CheckedLabel}),
		refused: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: apiext.RefusedMetric, Help: "Bindings refused with 409, by cause.",
		}, []string{apiext.CauseLabel}),
	}
	// A series that starts at zero shows its first rise.
	for _, cause := range apiext.Causes() {
		m.refused.WithLabelValues(string(cause))
	}
	m.bound.WithLabelValues("true")
	m.bound.WithLabelValues("false")
	return m
}

func (m bindingMetrics) count(refusals []error, checked bool) {
	bound := 0
	for _, refusal := range refusals {
		if refusal == nil {
			bound++
		} else if conflict, ok := errors.AsType[*BindingConflict](refusal); ok {
			m.refused.WithLabelValues(string(conflict.Cause)).Inc()
		}
	}
	m.bound.WithLabelValues(strconv.FormatBool(checked)).Add(float64(bound))
}

// Collectors returns the metrics of the registry and its store.
func (r *Registry) Collectors() []prometheus.Collector {
	return append(r.store.Collectors(), r.bindings.bound, r.bindings.refused)
}
