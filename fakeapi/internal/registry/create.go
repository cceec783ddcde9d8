package registry

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Create defaults, validates and stores object, changing it in place.
func (r *Registry) Create(ctx context.Context, resource *Resource, object Object, dryRun bool) (data []byte, err error) {
	if err := prepareNew(resource, object); err != nil {
		return nil, err
	}
	err = r.write(ctx, func(tx store.Tx) error {
		if err := checkVacant(tx, resource, object); err != nil {
			return err
		}
		if dryRun {
			data, err = object.Marshal()
		} else {
			data, err = tx.Put(resource.key(object.GetNamespace(), object.GetName()), object, store.Slot{})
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
	resources := make([]*Resource, len(arrivals))
	for i, arrival := range arrivals {
		if resources[i], refusals[i] = r.resourceOf(arrival.Object); refusals[i] == nil {
			refusals[i] = prepareNew(resources[i], arrival.Object.(Object))
		}
	}
	return refusals, r.write(ctx, func(tx store.Tx) error {
		for i, arrival := range arrivals {
			slot := store.Slot{Storm: storm, Number: arrival.Slot}
			if refusals[i] != nil || tx.Consumed(slot) {
				continue
			}
			object := arrival.Object.(Object)
			err := checkVacant(tx, resources[i], object)
			if err == nil {
				_, err = tx.Put(resources[i].key(object.GetNamespace(), object.GetName()), object, slot)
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

func prepareNew(resource *Resource, object Object) error {
	if object.GetResourceVersion() != "" {
		return apierrors.NewBadRequest("resourceVersion should not be set on objects to be created")
	}
	if !resource.Namespaced {
		object.SetNamespace("")
	}
	if prefix := object.GetGenerateName(); prefix != "" && object.GetName() == "" {
		const longestName, suffix = 63, 5
		object.SetName(prefix[:min(len(prefix), longestName-suffix)] + rand.String(suffix))
	}
	object.SetUID(uuid.NewUUID())
	object.SetCreationTimestamp(metav1.Now())
	object.SetDeletionTimestamp(nil)
	object.SetDeletionGracePeriodSeconds(nil)
	if resource.generations {
		object.SetGeneration(1)
	}
	resource.rules.setDefaults(object)
	if err := resource.rules.admit(object); err != nil {
		return err
	}
	if problems := resource.rules.validate(object); len(problems) > 0 {
		return apierrors.NewInvalid(resource.groupKind(), object.GetName(), problems)
	}
	return nil
}

// checkVacant wants the object's namespace to exist and its name to be free.
func checkVacant(tx store.Tx, resource *Resource, object Object) error {
	if resource.Namespaced && tx.Get(namespaces.key("", object.GetNamespace())) == nil {
		return Ref{Resource: namespaces, Name: object.GetNamespace()}.notFound()
	}
	if tx.Get(resource.key(object.GetNamespace(), object.GetName())) != nil {
		return apierrors.NewAlreadyExists(resource.GroupResource(), object.GetName())
	}
	return nil
}
