// Package pause is a sleep that a context can end.
package pause

import (
	"context"
	"time"
)

// For waits for the delay. It returns the cause of the context's end, if that came.
func For(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
