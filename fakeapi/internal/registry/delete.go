package registry

import (
	"bytes"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Deletion is the outcome of a delete.
type Deletion struct {
	// Object is as it is now, or as it last was.
	Object []byte
	// Gone is false while a grace period or a finalizer holds the object.
	Gone bool
}

// CheckDeleteOptions validates the options, and makes them a dry run if the URL asked for one.
func CheckDeleteOptions(options *metav1.DeleteOptions, dryRun bool) error {
	if problems := metavalidation.ValidateDeleteOptions(options); len(problems) > 0 {
		return apierrors.NewInvalid(metav1.SchemeGroupVersion.WithKind("DeleteOptions").GroupKind(), "", problems)
	}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	return nil
}

// Delete removes an object, or marks it as terminating if something holds it. The options must be valid.
func (r *Registry) Delete(ctx context.Context, ref Ref, options *metav1.DeleteOptions) (d Deletion, err error) {
	err = r.write(ctx, func(tx store.Tx) error {
		d, err = r.delete(tx, ref, options)
		return err
	})
	return d, err
}

// DeleteAll deletes those of a resource's listed objects that are still there. It stops at the first refusal.
func (r *Registry) DeleteAll(ctx context.Context, resource *Resource, items []store.Item, options *metav1.DeleteOptions) error {
	// Others may write between the steps, and etcd's queue stays short.
	const step = 1000
	for some := range slices.Chunk(items, step) {
		err := r.write(ctx, func(tx store.Tx) error {
			for _, item := range some {
				if tx.Get(item.Key) == nil {
					continue
				}
				_, namespace, name := item.Key.Split()
				if _, err := r.delete(tx, Ref{resource, namespace, name}, options); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) delete(tx store.Tx, ref Ref, options *metav1.DeleteOptions) (Deletion, error) {
	object, err := load(tx, ref, options.Preconditions)
	if err != nil {
		return Deletion{}, err
	}
	setCollectorFinalizer(ref.Resource, object, options)
	return r.terminate(tx, ref, object, options.GracePeriodSeconds, len(options.DryRun) > 0)
}

// load decodes an object that must exist and meet the preconditions, if there are any.
func load(tx store.Tx, ref Ref, want *metav1.Preconditions) (Object, error) {
	stored := ref.Resource.shown(tx.Get(ref.key()))
	if stored == nil {
		return nil, ref.notFound()
	}
	object, err := ref.Resource.Decode(stored)
	if err != nil || want == nil {
		return object, err
	}
	return object, checkPreconditions(ref, object, *want)
}

// terminate deletes object, which may differ from the stored one. A nil grace period is the object's own.
func (r *Registry) terminate(tx store.Tx, ref Ref, object Object, grace *int64, dryRun bool) (Deletion, error) {
	if before := ref.Resource.beforeDelete; before != nil {
		if err := before(r, tx, object, dryRun); err != nil {
			return Deletion{}, err
		}
	}
	gone := true
	if mayLinger(object) {
		markTerminating(object, r.gracePeriod(object, grace))
		gone = r.isReleased(tx, object)
	}
	if gone && !dryRun {
		data, err := r.remove(tx, ref, object)
		return Deletion{data, true}, err
	}
	data, err := object.Marshal()
	if err == nil && !dryRun && !bytes.Equal(data, ref.Resource.shown(tx.Get(ref.key()))) {
		data, err = r.save(tx, ref, object)
	}
	return Deletion{data, gone}, err
}

// save stores a changed object, or removes it if it is terminating and nothing holds it any more.
func (r *Registry) save(tx store.Tx, ref Ref, object Object) ([]byte, error) {
	if r.isReleased(tx, object) {
		return r.remove(tx, ref, object)
	}
	data, err := tx.Put(ref.key(), ref.Resource.storable(object), store.Slot{})
	return ref.Resource.shown(data), err
}

func (r *Registry) remove(tx store.Tx, ref Ref, object Object) ([]byte, error) {
	data, err := tx.Delete(ref.key(), ref.Resource.storable(object))
	if err == nil && ref.Resource.Namespaced {
		err = r.finishNamespace(tx, ref.Namespace)
	}
	return ref.Resource.shown(data), err
}
