// Package queue orders the pods that wait for an attempt, by kube-scheduler's
// rules. Callers supply the time, which must not run backwards.
package queue

import "time"

const (
	sweepEvery = 30 * time.Second
	maxParked  = 5 * time.Minute
)

// Item is a queued value. Priority must not change while it is queued.
type Item[T any] struct {
	Value    T
	Priority int32

	turn       uint64    // orders items by arrival or last failure
	since      time.Time // when it was parked
	due        time.Time // the end of its backoff
	rejections int
	errors     int // consecutive
	interest   uint32
	line       *line[T]
	position   int
}

// Parked reports whether the item waits for an event.
func (q *Queue[T]) Parked(item *Item[T]) bool { return item.line == &q.parked }

// Queue holds each item in one of four lines. A popped item is in none.
type Queue[T any] struct {
	active  line[T]
	backoff line[T] // rejected, then woken; taken early when active is empty
	errored line[T] // never taken early, which spares a failing API server
	parked  line[T] // the unschedulable pool

	initialBackoff, maxBackoff time.Duration

	turns    uint64
	interest uint32 // covers that of every parked item
}

// New returns an empty queue whose backoff doubles from initialBackoff up to maxBackoff.
func New[T any](initialBackoff, maxBackoff time.Duration) *Queue[T] {
	byTurn := func(a, b *Item[T]) bool { return a.turn < b.turn }
	byPriority := func(a, b *Item[T]) bool {
		return a.Priority > b.Priority || a.Priority == b.Priority && a.turn < b.turn
	}
	byDue := func(a, b *Item[T]) bool {
		return a.due.Before(b.due) || a.due.Equal(b.due) && byPriority(a, b)
	}
	return &Queue[T]{
		active:         line[T]{before: byPriority},
		backoff:        line[T]{before: byDue},
		errored:        line[T]{before: byDue},
		parked:         line[T]{before: byTurn},
		initialBackoff: initialBackoff,
		maxBackoff:     maxBackoff,
	}
}

// Add queues a new item.
func (q *Queue[T]) Add(item *Item[T]) {
	q.takeTurn(item)
	q.active.add(item)
}

// Return takes back a popped item, which keeps its turn and serves no backoff.
func (q *Queue[T]) Return(item *Item[T]) { q.active.add(item) }

// Len counts the items in all lines.
func (q *Queue[T]) Len() int {
	return q.active.Len() + q.backoff.Len() + q.errored.Len() + q.parked.Len()
}

// Remove takes the item out of whichever line it is in, if any.
func (q *Queue[T]) Remove(item *Item[T]) {
	if item.line != nil {
		item.line.remove(item)
	}
}

// Pop returns the item to attempt next, or nil.
func (q *Queue[T]) Pop(now time.Time) *Item[T] {
	for item := q.parked.first(); item != nil && !now.Before(item.sweptAt()); item = q.parked.first() {
		q.Unpark(item)
	}
	q.activateDue(&q.backoff, now)
	q.activateDue(&q.errored, now)

	item := q.active.first()
	if item == nil {
		item = q.backoff.first()
	}
	if item != nil {
		q.Remove(item)
	}
	return item
}

// NextDue returns when an empty Pop is next worth repeating, or zero if time alone changes nothing.
func (q *Queue[T]) NextDue() time.Time {
	var due time.Time
	if item := q.errored.first(); item != nil {
		due = item.due
	}
	if item := q.parked.first(); item != nil && (due.IsZero() || item.sweptAt().Before(due)) {
		due = item.sweptAt()
	}
	return due
}

// Park takes back a popped item that was rejected. It waits for an event of a
// kind in the bit set interest.
func (q *Queue[T]) Park(item *Item[T], interest uint32, now time.Time) {
	item.rejections++
	item.errors = 0
	q.startBackoff(item, item.rejections, now)
	q.Hold(item, interest, now)
}

// Hold parks an item that is in no line, without counting a failure against it.
func (q *Queue[T]) Hold(item *Item[T], interest uint32, now time.Time) {
	q.takeTurn(item)
	item.since, item.interest = now, interest
	q.interest |= interest
	q.parked.add(item)
}

// Retry takes back a popped item whose attempt ended in an error.
func (q *Queue[T]) Retry(item *Item[T], now time.Time) {
	item.errors++
	q.startBackoff(item, item.errors, now)
	q.takeTurn(item)
	q.errored.add(item)
}

// Unpark lets an item, if it is parked, serve what is left of its backoff.
func (q *Queue[T]) Unpark(item *Item[T]) {
	if q.Parked(item) {
		q.parked.remove(item)
		q.backoff.add(item)
	}
}

// Resume lets an item, if it is in no line, serve what is left of its backoff.
func (q *Queue[T]) Resume(item *Item[T]) {
	if item.line == nil {
		q.backoff.add(item)
	}
}

// Wake unparks the items that take an interest in kind and that the event helps.
func (q *Queue[T]) Wake(kind uint32, helps func(T) bool) {
	if q.interest&kind == 0 {
		return
	}
	var woken []*Item[T]
	q.interest = 0
	for _, item := range q.parked.items {
		if item.interest&kind != 0 && helps(item.Value) {
			woken = append(woken, item)
		} else {
			q.interest |= item.interest
		}
	}
	for _, item := range woken {
		q.Unpark(item)
	}
}

func (q *Queue[T]) activateDue(from *line[T], now time.Time) {
	for item := from.first(); item != nil && !now.Before(item.due); item = from.first() {
		from.remove(item)
		q.active.add(item)
	}
}

func (q *Queue[T]) takeTurn(item *Item[T]) {
	q.turns++
	item.turn = q.turns
}

func (q *Queue[T]) startBackoff(item *Item[T], failures int, now time.Time) {
	backoff := q.maxBackoff
	if doublings := failures - 1; q.initialBackoff <= q.maxBackoff>>doublings {
		backoff = q.initialBackoff << doublings
	}
	// kube-scheduler floors the expiry and acts on it at the next whole second.
	item.due = now.Add(backoff).Truncate(time.Second).Add(time.Second)
}

// sweptAt is the first sweep that finds the item parked for too long.
func (item *Item[T]) sweptAt() time.Time {
	return item.since.Add(maxParked).Truncate(sweepEvery).Add(sweepEvery)
}
