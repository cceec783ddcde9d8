package registry

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Delete removes an object at once, and returns it as it last was.
func (r *Registry) Delete(ctx context.Context, ref Ref, want metav1.Preconditions, dryRun bool) (data []byte, err error) {
	err = r.write(ctx, func(tx store.Tx) error {
		data, err = r.delete(tx, ref, want, dryRun)
		return err
	})
	return data, err
}

func (r *Registry) delete(tx store.Tx, ref Ref, want metav1.Preconditions, dryRun bool) ([]byte, error) {
	key := ref.key()
	stored := ref.Resource.shown(tx.Get(key))
	if stored == nil {
		return nil, ref.notFound()
	}
	object, err := ref.Resource.Decode(stored)
	if err != nil {
		return nil, err
	}
	if err := checkPreconditions(ref, object, want); err != nil {
		return nil, err
	}
	if before := ref.Resource.beforeDelete; before != nil {
		err = before(r, tx, object, dryRun)
	}
	if err != nil || dryRun {
		return stored, err
	}
	final, err := tx.Delete(key, ref.Resource.storable(object))
	return ref.Resource.shown(final), err
}
