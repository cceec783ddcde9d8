package faults

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/podstorm/podstorm/internal/apiext"
)

// set is the faults in effect. It never changes, but is replaced.
type set struct {
	list     []fault
	replaced chan struct{}
}

type fault struct {
	apiext.Fault
	bucket *rate.Limiter
}

// next lets a cap that goes on keep its bucket.
func (s *set) next(faults []apiext.Fault) *set {
	next, old := &set{replaced: make(chan struct{})}, slices.Clone(s.list)
	for _, wanted := range faults {
		f := fault{Fault: wanted}
		if i := slices.IndexFunc(old, func(o fault) bool { return reflect.DeepEqual(o.Fault, wanted) }); i >= 0 {
			f = old[i]
			old = slices.Delete(old, i, i+1)
		} else if f.Kind == apiext.Throttle {
			// Refused clients come back together a second later, and a smaller burst would keep them under the cap.
			f.bucket = rate.NewLimiter(rate.Limit(f.QPS), f.QPS)
		}
		next.list = append(next.list, f)
	}
	return next
}

func (f fault) hits(kind apiext.FaultKind, resource string) bool {
	if f.Kind != kind || resource == "" {
		return false
	}
	parent, _, _ := strings.Cut(resource, "/")
	if len(f.Resources) == 0 {
		return parent != "leases"
	}
	return slices.Contains(f.Resources, resource) || slices.Contains(f.Resources, parent)
}

func (s *set) has(kind apiext.FaultKind, resource string) bool {
	return slices.ContainsFunc(s.list, func(f fault) bool { return f.hits(kind, resource) })
}

func (s *set) admits(resource string) bool {
	return !slices.ContainsFunc(s.list, func(f fault) bool { return f.hits(apiext.Throttle, resource) && !f.bucket.Allow() })
}

func (s *set) delay(resource string) (total time.Duration) {
	for _, f := range s.list {
		if f.hits(apiext.Latency, resource) {
			total += f.Delay
		}
	}
	return total
}

// ResourceOf gives such as pods or pods/binding, and "" for discovery, health checks and metrics.
func ResourceOf(path string) string {
	switch path {
	case apiext.BatchPath:
		return "pods/binding"
	case apiext.EventBatchPath:
		return "events"
	}
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		parts = parts[3:]
	default:
		return ""
	}
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" {
		parts = parts[2:]
	}
	switch {
	case parts[0] == "bindings":
		return "pods/binding"
	case len(parts) > 2:
		return parts[0] + "/" + parts[2]
	}
	return parts[0]
}
