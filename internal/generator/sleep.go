package generator

import (
	"context"
	"time"
)

// sleep waits on a Go timer, and for the last stretch as exactly as the system can.
func sleep(ctx context.Context, d time.Duration) error {
	end := time.Now().Add(d)
	if d > timerSlack {
		select {
		case <-time.After(d - timerSlack):
		case <-ctx.Done():
		}
	}
	if rest := time.Until(end); rest > 0 && ctx.Err() == nil {
		sleepExactly(rest)
	}
	return context.Cause(ctx)
}
