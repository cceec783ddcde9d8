package registry

import (
	"bytes"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Deletion is the outcome of a delete.
type Deletion struct {
	// Object is as it is now, or as it last was.
	Object []byte
	// Gone is false while a grace period or a finalizer holds the object.
	Gone bool
}

// Delete removes an object, or marks it as terminating if something holds it. The options must be valid.
func (r *Registry) Delete(ctx context.Context, ref Ref, options *metav1.DeleteOptions) (d Deletion, err error) {
	err = r.write(ctx, func(tx store.Tx) error {
		d, err = r.delete(tx, ref, options)
		return err
	})
	return d, err
}

// DeleteCollection deletes what List returns, and returns that.
func (r *Registry) DeleteCollection(ctx context.Context, s *Selection, options *metav1.DeleteOptions) (store.Page, error) {
	// Others may write between the steps, and etcd's queue stays short.
	const step = 1000
	items, version := r.List(s)
	for some := range slices.Chunk(items, step) {
		err := r.write(ctx, func(tx store.Tx) error {
			for _, item := range some {
				if tx.Get(item.Key) == nil {
					continue
				}
				_, namespace, name := item.Key.Split()
				if _, err := r.delete(tx, Ref{s.resource, namespace, name}, options); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return store.Page{}, err
		}
	}
	return store.Page{Items: items, Version: version}, nil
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
	markTerminating(object, r.gracePeriod(object, grace))
	if dryRun {
		data, err := object.Marshal()
		return Deletion{data, r.isReleased(tx, object)}, err
	}
	if !r.isReleased(tx, object) {
		stored := ref.Resource.shown(tx.Get(ref.key()))
		if data, err := object.Marshal(); err != nil || bytes.Equal(data, stored) {
			return Deletion{Object: stored}, err
		}
	}
	return r.save(tx, ref, object)
}

// save stores a changed object, or removes it if it is terminating and nothing holds it any more.
func (r *Registry) save(tx store.Tx, ref Ref, object Object) (Deletion, error) {
	if !r.isReleased(tx, object) {
		data, err := tx.Put(ref.key(), ref.Resource.storable(object), store.Slot{})
		return Deletion{Object: ref.Resource.shown(data)}, err
	}
	data, err := tx.Delete(ref.key(), ref.Resource.storable(object))
	if err == nil && ref.Resource.Namespaced {
		err = r.finishNamespace(tx, ref.Namespace)
	}
	return Deletion{ref.Resource.shown(data), true}, err
}
