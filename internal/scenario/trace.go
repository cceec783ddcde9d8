package scenario

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/tracefile"
)

// trace is what a trace's rows add to their workloads' pods.
type trace struct {
	resources []corev1.ResourceName
	// requests has, row after row, an amount for each resource.
	requests  []int64
	lifetimes []time.Duration
}

// Replays says that the measured pods come from a trace.
func (s *Storm) Replays() bool { return s.offer.Arrival.Shape == profile.Trace }

// readTrace fills the measured slots from the first rows. A fixed rate is their mean: it stretches
// arrivals and lifetimes alike, so that as many pods run at once. At max, lifetimes are as written.
func (s *Storm) readTrace(p *profile.Profile, rate sweep.Rate) error {
	source, mix := p.Load.Arrival, s.mix[s.Warmup():]
	if source.File == "" {
		return errors.New("the profile's trace is on another host")
	}
	t, times := &trace{}, make([]time.Duration, 0, len(mix))
	resources, digest, err := tracefile.Read(source.File, p.WorkloadNames(), func(row tracefile.Row) {
		if len(times) < len(mix) {
			mix[len(times)] = uint16(row.Workload)
			times, t.lifetimes, t.requests = append(times, row.At), append(t.lifetimes, row.Lifetime), append(t.requests, row.Requests...)
		}
	})
	switch {
	case err != nil:
		return err
	case digest != source.SHA256:
		return fmt.Errorf("%s has changed since the profile was read: restore it, or start a new run", source.File)
	case len(times) < len(mix):
		return fmt.Errorf("%s has only %d of the %d pods to offer: ask for fewer", source.File, len(times), len(mix))
	}
	t.resources, s.trace = resources, t
	if rate == sweep.Max || len(times) == 0 {
		return nil
	}
	// At its own rate, which is rounded, a trace keeps its exact times.
	stretch, span := 1.0, times[len(times)-1]
	if span > 0 && rate != tracefile.Rate(len(times), span) {
		stretch = float64(len(times)-1) / float64(rate) / span.Seconds()
	}
	for i, at := range times {
		s.arrivals[s.Warmup()+i] = stretched(at, stretch)
		if t.lifetimes[i] != tracefile.ForEver {
			t.lifetimes[i] = stretched(t.lifetimes[i], stretch)
		}
	}
	return nil
}

// longestLifetime is the most that a kubelet reads, and longer than any cell.
const longestLifetime = 365 * 24 * time.Hour

func stretched(d time.Duration, factor float64) time.Duration {
	return time.Duration(min(math.Round(float64(d)*factor), float64(longestLifetime)))
}

// apply gives pod, a shallow copy, the lifetime of a row, and gives its first container the requests.
func (t *trace) apply(pod *corev1.Pod, row int) {
	if lifetime := t.lifetimes[row]; lifetime != tracefile.ForEver {
		pod.Annotations = maps.Clone(pod.Annotations)
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.LifetimeAnnotation, min(lifetime, longestLifetime).String())
	}
	pod.Spec.Containers = slices.Clone(pod.Spec.Containers)
	own := &pod.Spec.Containers[0].Resources
	requests, limits := make(corev1.ResourceList, len(t.resources)), maps.Clone(own.Limits)
	maps.Copy(requests, own.Requests)
	for i, name := range t.resources {
		amount := t.requests[row*len(t.resources)+i]
		if amount == 0 {
			continue
		}
		requests[name] = tracefile.Quantity(name, amount)
		// A template's limit must not be below the request, and an extended resource needs one.
		if _, limited := limits[name]; limited || tracefile.IsExtended(name) {
			if limits == nil {
				limits = corev1.ResourceList{}
			}
			limits[name] = requests[name]
		}
	}
	own.Requests, own.Limits = requests, limits
}
