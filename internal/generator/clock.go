package generator

import (
	"sync"
	"time"
)

// Two monotonic clocks are taken to drift apart by no more than one part in this many.
const driftParts = 10_000

// alignedClock tells the coordinator's time in another process.
type alignedClock struct {
	mu sync.Mutex
	// origin is the local moment at which the coordinator's clock read zero.
	origin time.Time
	// bound is the most that origin was off when it was taken.
	bound time.Duration
	taken time.Time
}

// align takes in an exchange during which the coordinator read its clock. However the
// way there and the way back differ, the middle is off by at most half the round trip.
func (c *alignedClock) align(asked, answered time.Time, reading time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if half := answered.Sub(asked) / 2; c.taken.IsZero() || half < c.boundAt(answered) {
		c.origin, c.bound, c.taken = asked.Add(half-reading), half, answered
	}
}

func (c *alignedClock) boundAt(moment time.Time) time.Duration {
	return c.bound + moment.Sub(c.taken)/driftParts
}

func (c *alignedClock) read(moment time.Time) (now, uncertainty time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return moment.Sub(c.origin), c.boundAt(moment)
}

func (c *alignedClock) now() time.Duration {
	now, _ := c.read(time.Now())
	return now
}
