package workloads

import "time"

const firstPause, longestPause = time.Second, 5 * time.Minute

// backoff spaces out an owner's attempts while its pods fail, or cannot be created.
type backoff struct {
	pause time.Duration
	until time.Time
	// generation is the owner's. A new one may be the cure, and starts afresh.
	generation int64
	// refusal is why the last pod could not be created, if it could not.
	refusal string
}

// strike doubles the pause, or starts afresh after a long calm. Failures within a pause count as one.
func (b *backoff) strike(now time.Time) {
	if now.Before(b.until) {
		return
	}
	if now.Sub(b.until) > max(b.pause, time.Minute) {
		b.pause = 0
	}
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	b.until = now.Add(b.pause)
}

func (b *backoff) forgive() { b.pause, b.until = 0, time.Time{} }

func (b *backoff) holds(generation int64, now time.Time) bool {
	if b.generation != 0 && b.generation != generation {
		b.forgive()
	}
	b.generation = generation
	return now.Before(b.until)
}
