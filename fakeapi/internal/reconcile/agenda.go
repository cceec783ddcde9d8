package reconcile

import (
	"container/heap"
	"time"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// groupsPerPass bounds a pass's memory, and how long its commit keeps other writers waiting.
const groupsPerPass = 500

// Agenda is the objects that a controller must look at, now or later. A controller
// that embeds one is Timed and a Retrier, so it may learn of its own writes only from its feeds.
type Agenda struct {
	queue  []keyspace.ObjectKey
	queued map[keyspace.ObjectKey]bool
	// written are the keys that led to writes in the last pass.
	written []keyspace.ObjectKey
	alarms  alarms
	// earliest spares the heap an alarm for a key that has an earlier one.
	earliest map[keyspace.ObjectKey]time.Time
}

// Add puts key in line, unless it is there.
func (a *Agenda) Add(key keyspace.ObjectKey) {
	if a.queued == nil {
		a.queued = map[keyspace.ObjectKey]bool{}
	}
	if !a.queued[key] {
		a.queue, a.queued[key] = append(a.queue, key), true
	}
}

// AddAt puts key in line at the given time or before. Whoever finds it too early must ask again.
func (a *Agenda) AddAt(key keyspace.ObjectKey, at time.Time) {
	if a.earliest == nil {
		a.earliest = map[keyspace.ObjectKey]time.Time{}
	}
	if known, set := a.earliest[key]; !at.IsZero() && (!set || at.Before(known)) {
		a.earliest[key] = at
		heap.Push(&a.alarms, alarm{at, key})
	}
}

// Work plans for the keys in line, until the pass is full.
func (a *Agenda) Work(now time.Time, plan func(keyspace.ObjectKey, time.Time) ([][]registry.Write, error)) (groups [][]registry.Write, err error) {
	for len(a.alarms) > 0 && !a.alarms[0].at.After(now) {
		if rung := heap.Pop(&a.alarms).(alarm); a.earliest[rung.key].Equal(rung.at) {
			delete(a.earliest, rung.key)
			a.Add(rung.key)
		}
	}
	a.written = nil
	for left := len(a.queue); left > 0 && len(groups) < groupsPerPass; left-- {
		key := a.queue[0]
		a.queue = a.queue[1:]
		delete(a.queued, key)
		planned, err := plan(key, now)
		if err != nil {
			return nil, err
		}
		if len(planned) > 0 {
			groups, a.written = append(groups, planned...), append(a.written, key)
		}
	}
	return groups, nil
}

// Due is now while keys are in line.
func (a *Agenda) Due() time.Time {
	switch {
	case len(a.queue) > 0:
		return time.Now()
	case len(a.alarms) > 0:
		return a.alarms[0].at
	}
	return time.Time{}
}

// Retry puts back the keys whose writes may have been left out.
func (a *Agenda) Retry() {
	for _, key := range a.written {
		a.Add(key)
	}
}

type alarm struct {
	at  time.Time
	key keyspace.ObjectKey
}

type alarms []alarm

func (h alarms) Len() int           { return len(h) }
func (h alarms) Less(i, j int) bool { return h[i].at.Before(h[j].at) }
func (h alarms) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *alarms) Push(x any)        { *h = append(*h, x.(alarm)) }

func (h *alarms) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
