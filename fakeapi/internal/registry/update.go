package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
)

// Edit is a change to an object that exists.
type Edit struct {
	// Apply returns the new object, leaving current as it is. It runs again if another write gets in between.
	Apply func(current Object) (Object, error)
	// Status changes the status and keeps the spec; otherwise it is the other way round.
	Status bool
	DryRun bool
}

var errOvertaken = errors.New("the object changed during the edit")

// Update edits an object. Patching is slow, so it happens outside the store's
// lock, and again if the object has changed meanwhile.
func (r *Registry) Update(ctx context.Context, ref Ref, edit Edit) ([]byte, error) {
	key := ref.key()
	for {
		before, err := r.Get(ref)
		if err != nil {
			return nil, err
		}
		updated, err := r.edited(ref, before, edit)
		if err != nil {
			return nil, err
		}
		after, err := updated.Marshal()
		if err != nil || edit.DryRun || bytes.Equal(before, after) {
			return after, err
		}
		err = r.write(ctx, func(tx store.Tx) (err error) {
			if !bytes.Equal(ref.Resource.shown(tx.Get(key)), before) {
				return errOvertaken
			}
			after, err = r.save(tx, ref, updated)
			return err
		})
		if !errors.Is(err, errOvertaken) {
			return after, err
		}
	}
}

func (r *Registry) edited(ref Ref, stored []byte, edit Edit) (Object, error) {
	old, err := ref.Resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	updated, err := edit.Apply(old)
	if err != nil {
		return nil, err
	}
	if err := checkSameObject(ref, updated, old); err != nil {
		return nil, err
	}
	apidefaults.Object(updated)
	if admit := ref.Resource.admitUpdate; admit != nil {
		if err := admit(r, updated, old); err != nil {
			return nil, err
		}
	}
	problems := checkTermination(updated, old)
	keepServerFields(ref.Resource, updated, old, edit.Status)
	if edit.Status {
		problems = append(problems, apivalidation.StatusUpdate(updated)...)
	} else {
		problems = append(problems, apivalidation.Update(updated, old)...)
	}
	if len(problems) > 0 {
		return nil, apierrors.NewInvalid(ref.Resource.GroupKind(), ref.Name, problems)
	}
	return updated, nil
}

func checkSameObject(ref Ref, updated, old Object) error {
	if updated.GetName() != ref.Name {
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)", updated.GetName(), ref.Name))
	}
	if err := PlaceIn(ref, updated); err != nil {
		return err
	}
	if err := checkPreconditions(ref, old, metav1.Preconditions{UID: new(updated.GetUID())}); err != nil {
		return err
	}
	if version := updated.GetResourceVersion(); version != "" && version != old.GetResourceVersion() {
		return ref.conflict("the object has been modified; please apply your changes to the latest version and try again")
	}
	return nil
}

// PlaceIn gives object the namespace of ref, unless it names another.
func PlaceIn(ref Ref, object metav1.Object) error {
	if namespace := object.GetNamespace(); ref.Resource.Namespaced && namespace != "" && namespace != ref.Namespace {
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	object.SetNamespace(ref.Namespace)
	return nil
}

// keepServerFields puts back what this edit has no say in.
func keepServerFields(resource *Resource, updated, old Object, status bool) {
	kept := statusPart
	if status {
		kept = specPart
	}
	if value := part(old, kept); value.IsValid() {
		part(updated, kept).Set(value)
	}
	updated.SetUID(old.GetUID())
	updated.SetResourceVersion(old.GetResourceVersion())
	updated.SetCreationTimestamp(old.GetCreationTimestamp())
	updated.SetDeletionTimestamp(old.GetDeletionTimestamp())
	updated.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	updated.SetGeneration(old.GetGeneration())
	if resource.generations && !status && isNewGeneration(updated, old) {
		updated.SetGeneration(old.GetGeneration() + 1)
	}
}

func isNewGeneration(updated, old Object) bool {
	// A Deployment hands its annotations on to its ReplicaSets.
	if _, handsOn := updated.(*appsv1.Deployment); handsOn && !maps.Equal(updated.GetAnnotations(), old.GetAnnotations()) {
		return true
	}
	spec := part(updated, specPart)
	return spec.IsValid() && !equality.Semantic.DeepEqual(spec.Interface(), part(old, specPart).Interface())
}
