package moving

import (
	"sync"
	"time"
)

// Vigil limits how long a controller is Busy for changes that call for nothing, such as pods that go on ending for hours.
type Vigil struct {
	// Length runs from the first question, or from the controller's latest work if that is later.
	Length time.Duration

	mu    sync.Mutex
	asked bool
	since time.Time
}

// Renew says that the controller is at work.
func (v *Vigil) Renew() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.since = time.Now()
}

// Lasts says whether a change is still worth the wait for a round.
func (v *Vigil) Lasts() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.asked {
		v.asked, v.since = true, time.Now()
	}
	return time.Since(v.since) < v.Length
}
