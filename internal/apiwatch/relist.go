package apiwatch

import "context"

// Relister takes all objects as they are after a gap, in place of the changes that the watch missed.
type Relister func(objects [][]byte)

type relisterKey struct{}

// WithRelister has a Watch that runs with the returned context bridge a gap, and not fail with ErrGap.
func WithRelister(ctx context.Context, relist Relister) context.Context {
	return context.WithValue(ctx, relisterKey{}, relist)
}

// bridge moves the watch past a gap.
func (w *Watch) bridge(ctx context.Context, relist Relister) error {
	objects, version, err := w.collection.List(ctx)
	if err == nil {
		relist(objects)
		w.version = version
	}
	return err
}
