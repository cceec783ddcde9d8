package worker

import (
	"context"
	"runtime"
	"time"

	"github.com/podstorm/podstorm/engine"
)

// yieldEvery bounds how long decisions wait for the binder's goroutine when it
// has no core of its own. The runtime would preempt only after 10 ms.
const yieldEvery = 64

// awaitStart reports whether every kind was listed, and the team complete, before ctx ended.
func awaitStart(ctx context.Context, scheduler *engine.Scheduler, changes *feed, complete func() bool) bool {
	for changes.unlisted > 0 || !complete() {
		select {
		case change := <-changes.changes:
			change(scheduler)
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// schedule is the only goroutine that touches the scheduler. It alternates
// between the changes that are waiting and one cycle, until ctx ends.
func schedule(ctx context.Context, scheduler *engine.Scheduler, changes *feed, m *metrics) {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for cycles := 1; ctx.Err() == nil; cycles++ {
		for range len(changes.changes) {
			(<-changes.changes)(scheduler)
		}
		stepped := scheduler.Step(ctx)
		if m.observe(scheduler.Load()); stepped {
			if cycles%yieldEvery == 0 {
				runtime.Gosched()
			}
			continue
		}

		var due <-chan time.Time
		if next := scheduler.NextDue(); !next.IsZero() {
			alarm.Reset(time.Until(next))
			due = alarm.C
		}
		select {
		case change := <-changes.changes:
			change(scheduler)
		case <-scheduler.Woken():
		case <-due:
		case <-ctx.Done():
		}
	}
}
