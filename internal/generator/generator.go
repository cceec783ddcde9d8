// Package generator offers a storm's pods on schedule, and waits for their verdicts.
package generator

import (
	"context"
	"iter"
	"time"

	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Carrier takes a storm's pods to the API server.
type Carrier interface {
	// Send does not wait for the server.
	Send(slots iter.Seq[int]) error
	// Deliver sees to it that each pod sent is created once, until ctx ends.
	Deliver(ctx context.Context) error
}

// Generator hands the pods of Storm to Carrier, and tells Ledger.
type Generator struct {
	Carrier Carrier
	Storm   *scenario.Storm
	Ledger  *measure.Ledger
	Rate    sweep.Rate
}

// Play offers the slots from first up to end, and returns when each has a verdict.
func (g *Generator) Play(ctx context.Context, first, end int) (err error) {
	if g.Rate == sweep.Max {
		err = g.offerAsTaken(ctx, first, end, g.send)
	} else {
		err = g.offerOnSchedule(ctx, first, end)
	}
	if err != nil {
		return err
	}
	_, err = g.awaitRoom(ctx, 0)
	return err
}

// offerOnSchedule is open loop: it never looks at how the cluster is doing,
// and a pod that it sends late keeps its intended time.
func (g *Generator) offerOnSchedule(ctx context.Context, next, end int) error {
	start := g.Ledger.Now()
	intended := func(slot int) time.Duration { return start + g.Storm.At(slot) }
	for next < end {
		due, err := awaitDue(ctx, g.Ledger.Now, intended, next, end)
		if err != nil {
			return err
		}
		if err := g.send(next, due, intended); err != nil {
			return err
		}
		next = due
	}
	return nil
}

// awaitDue sleeps until the slot next is due, and returns the end of those that are by then.
func awaitDue(ctx context.Context, clock func() time.Duration, intended func(slot int) time.Duration, next, end int) (due int, err error) {
	// A generator that is behind still reports its lag step by step.
	const longestStep = 1000
	// An aligned clock is corrected as it goes, so it is read again during a long wait.
	for wait := intended(next) - clock(); wait > 0; wait = intended(next) - clock() {
		if err := sleep(ctx, min(wait, time.Second)); err != nil {
			return next, err
		}
	}
	due = next + 1
	for now := clock(); due < min(end, next+longestStep) && intended(due) <= now; {
		due++
	}
	return due, context.Cause(ctx)
}

// offerAsTaken keeps the backlog full. It refills in steps of an eighth, since
// a message per freed place would cost the bus more than it gains.
func (g *Generator) offerAsTaken(ctx context.Context, next, end int, send func(first, end int, intended func(int) time.Duration) error) error {
	backlog := g.Storm.Backlog()
	step := max(1, backlog/8)
	for next < end {
		inFlight, err := g.awaitRoom(ctx, backlog-step)
		if err != nil {
			return err
		}
		due, now := min(end, next+backlog-inFlight), g.Ledger.Now()
		if err := send(next, due, func(int) time.Duration { return now }); err != nil {
			return err
		}
		next = due
	}
	return nil
}

// awaitRoom returns once at most limit pods are without a verdict.
func (g *Generator) awaitRoom(ctx context.Context, limit int) (inFlight int, err error) {
	for {
		if inFlight = g.Ledger.Tally().InFlight(); inFlight <= limit {
			return inFlight, nil
		}
		select {
		case <-g.Ledger.Decided():
		case <-ctx.Done():
			return inFlight, context.Cause(ctx)
		}
	}
}

func (g *Generator) send(first, end int, intended func(slot int) time.Duration) error {
	g.Ledger.Offer(first, end, intended)
	err := g.Carrier.Send(func(yield func(int) bool) {
		for slot := first; slot < end && yield(slot); {
			slot++
		}
	})
	g.Ledger.Sent(first, end, g.Ledger.Now())
	return err
}
