package generator

import (
	"iter"
	"time"
)

// Share is a generator's part of the schedule: every Of-th slot, beginning with Index.
type Share struct{ Index, Of int }

// from returns the share's first slot that is not before slot.
func (s Share) from(slot int) int { return slot + (s.Index-slot%s.Of+s.Of)%s.Of }

func (s Share) slots(first, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for slot := s.from(first); slot < end && yield(slot); {
			slot += s.Of
		}
	}
}

// order lets the slots before End go. A later order has a larger End and replaces
// it, so one that is lost or comes twice does no harm. Times are the coordinator's.
type order struct {
	First, End int
	// Start is the zero of the schedule, unless the slots are to go AtOnce.
	Start  time.Duration
	AtOnce bool
}

// step says that a generator had sent its slots from First up to End at a time.
type step struct {
	First, End int
	At         time.Duration
}

// ping is a generator's sign of life. Its Steps are repeated until a pong answers.
type ping struct {
	Index   int
	Joining bool
	Steps   []step
	// Uncertainty is the most that the generator's clock was off at any of the Steps.
	Uncertainty time.Duration
}

type pong struct {
	Now   time.Duration
	Order order
	// Resume is where a generator that joins begins. The coordinator has seen to what lies before.
	Resume int
}

const pingInterval = 50 * time.Millisecond

func pingSubject(stream string) string  { return stream + ".generators.ping" }
func orderSubject(stream string) string { return stream + ".generators.order" }
