package generator

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Fleet plays a storm through generators in other processes, which call Serve.
// The coordinator's own Generator keeps the ledger, and stands in for one that falls silent.
type Fleet struct {
	own    *Generator
	conn   *nats.Conn
	stream string
	pings  *nats.Subscription

	mu      sync.Mutex
	order   order
	members []standing
	// due is the first slot that the ledger has not been offered.
	due int
	// sent is when each slot first left any process, or zero if that is unknown.
	sent    []time.Duration
	account Account
}

// Account is what a Fleet adds to a cell's figures.
type Account struct {
	// Uncertainty is the most that a generator's clock was off when it sent a pod.
	Uncertainty time.Duration
	// StoodIn counts the pods that the coordinator published in a generator's place.
	StoodIn int
}

// NewFleet answers size generators until Close.
func NewFleet(own *Generator, conn *nats.Conn, stream string, size int) (f *Fleet, err error) {
	f = &Fleet{own: own, conn: conn, stream: stream, members: make([]standing, size), sent: make([]time.Duration, own.Storm.Len())}
	f.pings, err = conn.Subscribe(pingSubject(stream), f.answer)
	return f, err
}

// Play is Generator.Play.
func (f *Fleet) Play(ctx context.Context, first, end int) (err error) {
	if f.own.Rate == sweep.Max {
		err = f.own.offerAsTaken(ctx, first, end, func(from, due int, intended func(int) time.Duration) error {
			f.own.Ledger.Plan(from, due, intended)
			return f.issue(order{First: first, End: due, AtOnce: true})
		})
	} else {
		err = f.offerOnSchedule(ctx, first, end)
	}
	if err == nil {
		_, err = f.own.awaitRoom(ctx, 0)
	}
	// The last reports may be on their way.
	for err == nil && !f.allAccountedFor(end) {
		err = sleep(ctx, lookInterval)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for slot := first; slot < end; slot++ {
		f.own.Ledger.Sent(slot, slot+1, f.sent[slot])
	}
	return err
}

func (f *Fleet) offerOnSchedule(ctx context.Context, first, end int) error {
	if first == end {
		return nil
	}
	// The order must reach everyone before its first pod is due.
	const notice = 2 * pingInterval
	start := f.own.Ledger.Now() + notice
	intended := func(slot int) time.Duration { return start + f.own.Storm.At(slot) }
	f.own.Ledger.Plan(first, end, intended)
	if err := f.issue(order{First: first, End: end, Start: start}); err != nil {
		return err
	}
	err := sleep(ctx, intended(end-1)-f.own.Ledger.Now())
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance(f.own.Ledger.Now())
	return err
}

func (f *Fleet) issue(o order) error {
	f.mu.Lock()
	f.order = o
	f.advance(f.own.Ledger.Now())
	f.mu.Unlock()
	text, err := json.Marshal(o)
	if err == nil {
		_ = f.conn.Publish(orderSubject(f.stream), text) // Each pong repeats it.
	}
	return err
}

func (f *Fleet) intended(slot int) time.Duration { return f.order.Start + f.own.Storm.At(slot) }

// advance offers the ledger what is due at a moment.
func (f *Fleet) advance(moment time.Duration) {
	first := f.due
	for f.due < f.order.End && (f.order.AtOnce || f.intended(f.due) <= moment) {
		f.due++
	}
	f.own.Ledger.OfferPlanned(first, f.due)
}

// Close comes after the generators have ended, and before the ledger is read.
func (f *Fleet) Close() Account {
	_ = f.pings.Unsubscribe() // It fails only on a closed connection.
	f.mu.Lock()
	defer f.mu.Unlock()
	// If the storm was cut short, they may have sent this much.
	f.advance(f.own.Ledger.Now() + f.account.Uncertainty)
	return f.account
}
