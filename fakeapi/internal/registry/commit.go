package registry

import (
	"context"
	"errors"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/protofield"
)

// Write is a controller's change to an object, spec and status at once. It
// applies only to the resource version that the object has. One without a
// version is new, and must have been through Admit; it is dropped if its
// namespace is terminating or gone. A terminating object goes with its last finalizer.
type Write struct {
	Object Object
	// Delete honours the object's grace period and finalizers, and stores Object
	// if it lingers. It neither adds nor removes a finalizer of the garbage collector.
	Delete bool
	// Remove is Delete with no grace period.
	Remove bool
}

// ErrStale says that a Write rested on an object that has changed since.
var ErrStale = errors.New("an object has changed since it was read")

// Admit does all of a create but store the object.
func (r *Registry) Admit(object Object) error {
	_, err := r.prepareNew(object)
	return err
}

// Commit makes the writes in order, without validating them. It leaves out the
// whole of a group that has a stale write, and then returns ErrStale. An object
// that has grown too large ends its group without an error: trying again cannot help.
func (r *Registry) Commit(ctx context.Context, groups [][]Write) error {
	return r.write(ctx, func(tx store.Tx) (stale error) {
		for _, group := range groups {
			switch err := r.commitGroup(tx, group); {
			case errors.Is(err, ErrStale):
				stale = err
			case err != nil && !errors.Is(err, store.ErrTooLarge):
				return err
			}
		}
		return stale
	})
}

func (r *Registry) commitGroup(tx store.Tx, group []Write) (err error) {
	refs := make([]Ref, len(group))
	for i, w := range group {
		ref := Ref{Namespace: w.Object.GetNamespace(), Name: w.Object.GetName()}
		if ref.Resource, err = r.resourceOf(w.Object); err != nil {
			return err
		}
		if string(protofield.Version.Bytes(tx.Get(ref.key()))) != w.Object.GetResourceVersion() {
			return ErrStale
		}
		refs[i] = ref
	}
	for i, w := range group {
		switch {
		case w.Remove:
			_, err = r.terminate(tx, refs[i], w.Object, new(int64), false)
		case w.Delete:
			_, err = r.terminate(tx, refs[i], w.Object, nil, false)
		case w.Object.GetResourceVersion() != "" || checkNamespace(tx, refs[i]) == nil:
			_, err = r.save(tx, refs[i], w.Object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
