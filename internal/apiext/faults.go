package apiext

import (
	"errors"
	"fmt"
	"time"
)

const (
	// FaultsPath takes a PUT of a JSON list of Fault, which replaces those in effect.
	FaultsPath = "/podstorm/faults"
	// CoordinatorAgent is the User-Agent of the requests that faults spare.
	CoordinatorAgent = "podstorm"
)

// FaultKind is a way to misbehave.
type FaultKind string

// The faults of an API server.
const (
	Latency      FaultKind = "latency"
	Throttle     FaultKind = "throttle"
	StallWatches FaultKind = "stallWatches"
	DropWatches  FaultKind = "dropWatches"
)

// Fault is one way in which fakeapi misbehaves until it is told otherwise.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// Resources are such as pods, which covers its subresources, or pods/binding. None means all but leases.
	Resources []string      `json:"resources,omitempty"`
	Delay     time.Duration `json:"delayNanoseconds,omitempty"`
	QPS       int           `json:"qps,omitempty"`
}

// Check refuses a fault that would do nothing.
func (f Fault) Check() error {
	switch f.Kind {
	case Latency:
		if f.Delay <= 0 {
			return errors.New("latency needs a delayNanoseconds above 0")
		}
	case Throttle:
		if f.QPS <= 0 {
			return errors.New("throttle needs a qps above 0")
		}
	case StallWatches, DropWatches:
	default:
		return fmt.Errorf("there is no fault %q: use %s, %s, %s or %s", f.Kind, Latency, Throttle, StallWatches, DropWatches)
	}
	return nil
}
