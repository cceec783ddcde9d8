package registry

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Create defaults, validates and stores object, changing it in place.
func (r *Registry) Create(ctx context.Context, resource *Resource, object Object, dryRun bool) (data []byte, err error) {
	n, err := prepareNew(resource, object)
	if err != nil {
		return nil, err
	}
	err = r.write(ctx, func(tx store.Tx) error {
		key, err := n.vacantKey(tx)
		switch {
		case err != nil:
		case dryRun:
			data, err = object.Marshal()
		default:
			data, err = tx.Put(key, object, store.Slot{})
		}
		return err
	})
	return data, err
}

// Arrival is an object with its place in a storm.
type Arrival struct {
	Slot   uint64
	Object runtime.Object
}

// CreateOnce creates the arrivals whose slots the storm has not consumed. It
// returns why each was refused, or nil.
func (r *Registry) CreateOnce(ctx context.Context, storm string, arrivals []Arrival) ([]error, error) {
	refusals := make([]error, len(arrivals))
	newcomers := make([]newcomer, len(arrivals))
	for i, arrival := range arrivals {
		resource, err := r.resourceOf(arrival.Object)
		if err == nil {
			newcomers[i], err = prepareNew(resource, arrival.Object.(Object))
		}
		refusals[i] = err
	}
	return refusals, r.write(ctx, func(tx store.Tx) error {
		for i, arrival := range arrivals {
			slot := store.Slot{Storm: storm, Number: arrival.Slot}
			if refusals[i] != nil || tx.Consumed(slot) {
				continue
			}
			key, err := newcomers[i].vacantKey(tx)
			if err == nil {
				_, err = tx.Put(key, newcomers[i].object, slot)
			}
			refusals[i] = statusOf(err)
		}
		return nil
	})
}

func (r *Registry) resourceOf(object runtime.Object) (*Resource, error) {
	for _, resource := range r.resources {
		if resource.rules.owns(object) {
			return resource, nil
		}
	}
	return nil, apierrors.NewBadRequest(fmt.Sprintf("%T is not a kind that this server stores", object))
}
