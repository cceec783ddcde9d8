package generator

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
)

const stormName = "pods"

// Bus is the Carrier that goes through NATS to fakeapi.
type Bus struct {
	Stream *storm.Stream
	Storm  *scenario.Storm
	Ledger *measure.Ledger
}

// Send publishes the slots' pods.
func (b Bus) Send(slots iter.Seq[int]) error {
	return b.Stream.Publish(stormName, func(yield func(int, storm.Object) bool) {
		for slot := range slots {
			if !yield(slot, b.Storm.Pod(slot)) {
				return
			}
		}
	})
}

// Deliver publishes again what the bus has lost, until ctx ends: pods that are
// long overdue while nothing waits in the stream. A needless copy is harmless.
func (b Bus) Deliver(ctx context.Context) error {
	const overdue = 2 * time.Second
	for sleep(ctx, overdue/2) == nil {
		slots := b.Ledger.Uncreated(b.Ledger.Now() - overdue)
		if len(slots) == 0 {
			continue
		}
		// A bus that does not answer may be back at the next look.
		if empty, _ := b.Stream.Empty(ctx); !empty {
			continue
		}
		if err := b.Send(slices.Values(slots)); err != nil {
			return err
		}
	}
	return nil
}
