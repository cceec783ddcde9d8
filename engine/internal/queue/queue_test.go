package queue_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/internal/queue"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

type state int

const (
	active state = iota
	backingOff
	errored
	parked
	gone
)

// entry is the twin's record of an item. Its times are whole seconds since epoch.
type entry struct {
	queue.Item[int]
	state              state
	turn               int
	due, swept         int
	rejections, errors int
	interest           uint32
}

// twin keeps one unsorted list, and searches it.
type twin struct {
	entries []*entry
	turns   int
}

func (w *twin) requeue(e *entry, next state, failures int, elapsed time.Duration) {
	second := int(elapsed / time.Second)
	w.turns++
	e.state, e.turn = next, w.turns
	e.due, e.swept = second+min(10, 1<<min(failures-1, 4))+1, (second+300)/30*30+30
}

func (w *twin) pop(elapsed time.Duration) *entry {
	second := int(elapsed / time.Second)
	var ready []*entry
	for _, e := range w.entries {
		if e.state == parked && second >= e.swept {
			e.state = backingOff
		}
		if (e.state == backingOff || e.state == errored) && second >= e.due {
			e.state = active
		}
		if e.state == active || e.state == backingOff {
			ready = append(ready, e)
		}
	}
	if len(ready) == 0 {
		return nil
	}
	return slices.MinFunc(ready, func(a, b *entry) int {
		byDue := 0
		if a.state == backingOff {
			byDue = a.due - b.due
		}
		return cmp.Or(int(a.state-b.state), byDue, int(b.Priority-a.Priority), a.turn-b.turn)
	})
}

func (w *twin) nextDue() time.Time {
	var seconds []int
	for _, e := range w.entries {
		switch e.state {
		case errored:
			seconds = append(seconds, e.due)
		case parked:
			seconds = append(seconds, e.swept)
		}
	}
	if len(seconds) == 0 {
		return time.Time{}
	}
	return epoch.Add(time.Duration(slices.Min(seconds)) * time.Second)
}

func TestQueueMatchesItsTwin(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		q, w, elapsed := queue.New[int](time.Second, 10*time.Second), &twin{}, time.Duration(0)
		attempt := func(t *rapid.T) {
			now := epoch.Add(elapsed)
			got, e := q.Pop(now), w.pop(elapsed)
			if e == nil {
				if got != nil || !q.NextDue().Equal(w.nextDue()) {
					t.Fatalf("popped %v, next due %s; want nothing until %s", got, q.NextDue(), w.nextDue())
				}
				return
			}
			if got != &e.Item {
				t.Fatalf("popped %v; want item %d", got, e.Value)
			}
			switch fixture.OneOf(t, "outcome", parked, errored, gone) {
			case parked:
				e.rejections, e.errors, e.interest = e.rejections+1, 0, fixture.OneOf[uint32](t, "interest", 1, 2, 3)
				w.requeue(e, parked, e.rejections, elapsed)
				q.Park(got, e.interest, now)
			case errored:
				e.errors++
				w.requeue(e, errored, e.errors, elapsed)
				q.Retry(got, now)
			default:
				e.state = gone
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"attempt": attempt,
			"attempt several": func(t *rapid.T) {
				for range 3 {
					attempt(t)
				}
			},
			"add": func(t *rapid.T) {
				w.turns++
				e := &entry{Item: queue.Item[int]{Value: len(w.entries), Priority: rapid.Int32Range(-1, 1).Draw(t, "priority")}, turn: w.turns}
				w.entries = append(w.entries, e)
				q.Add(&e.Item)
			},
			"remove": func(t *rapid.T) {
				if i := rapid.IntRange(0, 20).Draw(t, "item"); i < len(w.entries) {
					w.entries[i].state = gone
					q.Remove(&w.entries[i].Item)
				}
			},
			"wake": func(t *rapid.T) {
				kind, every := fixture.OneOf[uint32](t, "kind", 1, 2), fixture.OneOf(t, "every", 1, 2)
				q.Wake(kind, func(value int) bool { return value%every == 0 })
				for _, e := range w.entries {
					if e.state == parked && e.interest&kind != 0 && e.Value%every == 0 {
						e.state = backingOff
					}
				}
			},
			"wait": func(t *rapid.T) {
				elapsed += fixture.OneOf[time.Duration](t, "ms", 300, 1000, 4000, 160_000) * time.Millisecond
			},
		})
	})
}

func TestBackoffDoublesUpToItsLimitAndStaysThere(t *testing.T) {
	q, item, now := queue.New[int](time.Second, 10*time.Second), &queue.Item[int]{}, epoch
	for failure := range 100 {
		q.Retry(item, now)
		want := now.Add([]time.Duration{2, 3, 5, 9, 11}[min(failure, 4)] * time.Second)
		if q.Pop(want.Add(-1)) != nil || q.Pop(want) != item {
			t.Fatalf("after failure %d, the item did not leave its backoff after %s", failure+1, want.Sub(now))
		}
		now = want
	}
}
