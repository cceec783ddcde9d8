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

// Deliver publishes again what the bus has lost, until ctx ends: pods that are missing
// though they were sent well before all that waits in the stream. A needless copy is
// harmless. The ledger is not told, so the wait counts as transport and not as lag.
func (b Bus) Deliver(ctx context.Context) error {
	const overdue = 2 * time.Second
	resent := map[int]time.Duration{}
	for sleep(ctx, overdue/4) == nil {
		cutoff := b.Ledger.Now() - overdue
		if len(b.Ledger.Uncreated(cutoff)) == 0 {
			clear(resent)
			continue
		}
		wait, err := b.Stream.LongestWait(ctx)
		if err != nil {
			continue // A bus that does not answer may be back at the next look.
		}
		cutoff -= wait
		slots := slices.DeleteFunc(b.Ledger.Uncreated(cutoff), func(slot int) bool { return resent[slot] >= cutoff })
		if err := b.Send(slices.Values(slots)); err != nil {
			return err
		}
		now := b.Ledger.Now()
		for _, slot := range slots {
			resent[slot] = now
		}
	}
	return nil
}
