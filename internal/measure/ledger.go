package measure

import (
	"iter"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/scenario"
)

// Storm is the pods to expect, by slot. The first Warmup of them are not measured.
type Storm interface {
	Len() int
	Warmup() int
	SlotOf(namespace, name string) (int, bool)
	Workload(slot int) *scenario.Workload
}

type state uint8

const (
	unsent state = iota
	sent
	pending
	unschedulable
	bound
	states
)

// trace is one pod's way. Times are on the ledger's clock.
type trace struct {
	intended, sent, bound, running time.Duration
	// decided is when the pod was first bound or found unschedulable.
	decided time.Duration
	stamps  apiext.Stamps
	// detail is the node of a bound pod, or why an unschedulable one waits.
	detail unique.Handle[string]
	state  state
	life   life
	// refused says that it was found unschedulable at some time.
	refused   bool
	nominated bool
}

// Ledger records what happens to a storm's pods. It is safe for concurrent use.
type Ledger struct {
	storm         Storm
	started       time.Time
	changed       chan struct{}
	followsStarts bool
	expectsBoots  bool
	clocks        Clocks

	mu     sync.Mutex
	traces []trace
	// planned is the end of the slots that other processes may publish.
	planned int
	// Every slot below settled has been seen, and none from offered on was sent. They keep a look from walking the whole storm.
	settled, offered int
	counts           [states]int
	lives            [lives]int
	// churn is nil if no pods leave.
	churn *churn
}

// NewLedger starts the clock.
func NewLedger(storm Storm) *Ledger {
	l := &Ledger{storm: storm, started: time.Now(), changed: make(chan struct{}, 1), traces: make([]trace, storm.Len())}
	// Touching the pages now keeps their faults out of the storm.
	clear(l.traces)
	l.counts[unsent] = storm.Len()
	return l
}

// ExpectBoots says that an unschedulable pod waits for a new node, which is no backlog of the scheduler's.
// It must come before the first offer.
func (l *Ledger) ExpectBoots() { l.expectsBoots = true }

// Now reads the clock, which is monotonic.
func (l *Ledger) Now() time.Duration { return time.Since(l.started) }

// Offer records when the slots from first up to end were meant to arrive. It
// comes before they are published, so that no sighting can overtake it.
func (l *Ledger) Offer(first, end int, intended func(slot int) time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slot := first; slot < end; slot++ {
		l.traces[slot].intended = intended(slot)
		l.move(slot, sent)
	}
}

// Plan records when slots are meant to arrive that other processes publish. From now on they may be seen.
func (l *Ledger) Plan(first, end int, intended func(slot int) time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slot := first; slot < end; slot++ {
		l.traces[slot].intended = intended(slot)
	}
	l.planned = end
}

// OfferPlanned counts planned slots as offered, if a sighting has not done so.
func (l *Ledger) OfferPlanned(first, end int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slot := first; slot < end; slot++ {
		if l.traces[slot].state == unsent {
			l.move(slot, sent)
		}
	}
}

// Intended is when a planned or offered slot is meant to arrive.
func (l *Ledger) Intended(slot int) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traces[slot].intended
}

// Sent records when those slots had left the generator. The latest time counts.
func (l *Ledger) Sent(first, end int, at time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slot := first; slot < end; slot++ {
		l.traces[slot].sent = max(l.traces[slot].sent, at)
	}
}

// sighting is a pod as the watch showed it.
type sighting struct {
	namespace, name string
	state           state
	detail          string
	stamps          apiext.Stamps
	nominated       bool
	life            life
}

func (l *Ledger) see(s sighting, at time.Duration) {
	slot, ours := l.storm.SlotOf(s.namespace, s.name)
	if !ours {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &l.traces[slot]
	// A pod that was never offered is for the audit to find.
	if t.state == unsent && slot >= l.planned {
		return
	}
	if l.churn != nil && s.state == bound {
		l.churn.see(slot, t, s, at)
	}
	if l.live(t, s.life, at); t.state == bound {
		return
	}
	l.move(slot, s.state)
	if t.nominated = s.nominated; s.state == pending {
		return
	}
	// Where pods end, one that waits for their room is still part of the backlog.
	if t.decided == 0 || s.state == bound && l.followsStarts && !l.expectsBoots {
		t.decided = at
	}
	t.detail, t.refused = unique.Make(s.detail), t.refused || s.state == unschedulable
	if s.state == bound {
		t.bound, t.stamps = at, s.stamps
	}
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *Ledger) move(slot int, to state) {
	l.counts[l.traces[slot].state]--
	l.counts[to]++
	l.traces[slot].state, l.offered = to, max(l.offered, slot+1)
}

// Decided receives after a pod was bound or found unschedulable. It serves one waiter at a time.
func (l *Ledger) Decided() <-chan struct{} { return l.changed }

// Tally counts the pods offered so far, warm-up included, by where they are.
type Tally struct {
	Uncreated, Pending, Unschedulable, Bound int
	// Of the bound pods, Starting are yet to run, and Mortal run and are yet to end.
	Starting, Mortal int
}

// InFlight is the pods without a verdict.
func (t Tally) InFlight() int { return t.Uncreated + t.Pending }

// Tally returns the present counts.
func (l *Ledger) Tally() Tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Tally{l.counts[sent], l.counts[pending], l.counts[unschedulable], l.counts[bound], l.lives[starting], l.lives[mortal]}
}

// Uncreated returns the slots that were sent before a moment and have not been seen.
func (l *Ledger) Uncreated(sentBefore time.Duration) []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	var slots []int
	for l.settled < l.offered && l.traces[l.settled].state > sent {
		l.settled++
	}
	for slot := l.settled; slot < l.offered; slot++ {
		if t := &l.traces[slot]; t.state == sent && max(t.intended, t.sent) < sentBefore {
			slots = append(slots, slot)
		}
	}
	return slots
}

// HasNominee says whether a pod has preempted others and still waits.
func (l *Ledger) HasNominee() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.traces, func(t trace) bool { return t.state == pending && t.nominated })
}

// Seen says whether the watch has shown an offered slot's pod.
func (l *Ledger) Seen(slot int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traces[slot].state > sent
}

// Offered yields each slot offered, with the node it was seen on or "". The storm must be over.
func (l *Ledger) Offered() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for slot := range l.traces {
			t, node := &l.traces[slot], ""
			if t.state == bound {
				node = t.detail.Value()
			}
			if t.state != unsent && !yield(slot, node) {
				return
			}
		}
	}
}
