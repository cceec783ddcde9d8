package fakeapi

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// Arrival is an object, such as a *corev1.Pod, with its number in a storm.
type Arrival struct {
	Slot   uint64
	Object runtime.Object
}

// CreateOnce creates objects as POSTs would, in order and changing them in
// place, and returns after the commit. It passes over a slot of the named
// storm that has ever been created, even if that object is gone or the server
// has restarted, so after an error the same call is safe to repeat.
//
// refusals[i] says why arrivals[i] was not accepted, or is nil.
func (s *Server) CreateOnce(ctx context.Context, storm string, arrivals []Arrival) (refusals []error, err error) {
	if storm == "" {
		return nil, errors.New("a storm needs a name")
	}
	defer s.metrics.tookIn(len(arrivals), time.Now())
	numbered := make([]registry.Arrival, len(arrivals))
	for i, arrival := range arrivals {
		numbered[i] = registry.Arrival(arrival)
	}
	return s.registry.CreateAll(ctx, storm, numbered, false)
}
