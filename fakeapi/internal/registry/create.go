package registry

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Create defaults, validates and stores object, changing it in place.
func (r *Registry) Create(ctx context.Context, object Object, dryRun bool) (data []byte, err error) {
	n, err := r.prepareNew(object)
	if err != nil {
		return nil, err
	}
	err = r.store.WriteWithin(ctx, n.resource.patience, func(tx store.Tx) (err error) {
		data, err = n.put(tx, store.Slot{}, dryRun)
		return err
	})
	return n.resource.shown(data), statusOf(err)
}

// Arrival is an object with its place in a storm.
type Arrival struct {
	Slot   uint64
	Object runtime.Object
}

// CreateAll creates the arrivals in order, and returns why each was refused, or
// nil. If storm has a name, it passes over the slots that the storm has consumed.
func (r *Registry) CreateAll(ctx context.Context, storm string, arrivals []Arrival, dryRun bool) ([]error, error) {
	refusals := make([]error, len(arrivals))
	// Admission reads what is committed, so a class is committed before what follows it is admitted.
	for start := 0; start < len(arrivals); {
		end := len(arrivals)
		if i := slices.IndexFunc(arrivals[start:], isClass); i >= 0 {
			end = start + i + 1
		}
		if err := r.createTogether(ctx, storm, arrivals[start:end], refusals[start:end], dryRun); err != nil {
			return refusals, err
		}
		start = end
	}
	return refusals, nil
}

func (r *Registry) createTogether(ctx context.Context, storm string, arrivals []Arrival, refusals []error, dryRun bool) error {
	newcomers := make([]newcomer, len(arrivals))
	for i, arrival := range arrivals {
		newcomers[i], refusals[i] = r.prepareNew(arrival.Object)
	}
	return r.write(ctx, func(tx store.Tx) error {
		for i, arrival := range arrivals {
			if slot := (store.Slot{Storm: storm, Number: arrival.Slot}); tx.Consumed(slot) {
				// It was admitted once, even if its class is gone by now.
				refusals[i] = nil
			} else if refusals[i] == nil {
				_, err := newcomers[i].put(tx, slot, dryRun)
				refusals[i] = statusOf(err)
			}
		}
		return nil
	})
}
