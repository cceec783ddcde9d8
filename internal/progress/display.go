// Package progress shows how far a run has come: as one live line on a
// terminal, and as plain lines elsewhere.
package progress

import (
	"io"
	"sync"
	"time"
)

// Display follows a run cell by cell. It is safe for concurrent use.
//
// Only End and Close wait for the writer, so a paused terminal or a full pipe
// cannot hold up a measurement.
type Display struct {
	// writing keeps lines whole and in order. It is taken before mu.
	writing sync.Mutex
	screen  screen

	mu     sync.Mutex
	status status

	stop    func()
	stopped chan struct{}
}

// New starts a display. The caller must Close it.
func New(w io.Writer) *Display { return start(screenFor(w)) }

func start(screen screen) *Display {
	now, stop := time.Now(), make(chan struct{})
	d := &Display{
		screen:  screen,
		status:  status{runStarted: now, cellStarted: now},
		stop:    sync.OnceFunc(func() { close(stop) }),
		stopped: make(chan struct{}),
	}
	go d.refreshUntil(stop)
	return d
}

// Expect adds so many cells to the run.
func (d *Display) Expect(cells int) {
	d.update(func(s *status) { s.cells += cells })
}

// Begin starts the next cell, which offers so many pods.
func (d *Display) Begin(label string, pods int) {
	d.update(func(s *status) { s.cell = cell{running: true, label: label, pods: pods} })
}

// Phase names what the cell is doing now.
func (d *Display) Phase(name string) {
	d.update(func(s *status) { s.cell.phase = name })
}

// Advance says how many of the cell's pods are done.
func (d *Display) Advance(done int) {
	d.update(func(s *status) {
		if s.cell.stormStarted.IsZero() {
			s.cell.stormStarted = time.Now()
		}
		s.cell.done = done
	})
}

// Remaining says how long the pods that are not done take to arrive, for a schedule so uneven that the pace so far would mislead.
func (d *Display) Remaining(left time.Duration) {
	d.update(func(s *status) { s.cell.remaining = left })
}

// End finishes the cell and leaves a line about it.
func (d *Display) End(summary string) {
	d.writing.Lock()
	defer d.writing.Unlock()
	now := time.Now()
	last := d.update(func(s *status) { s.finished, s.cellStarted, s.cell = s.finished+1, now, cell{} })
	d.screen.keep(last.outcome(summary, now))
}

// Close removes the live line. Nothing is written once it has returned.
func (d *Display) Close() {
	d.stop()
	<-d.stopped
}

// update returns the status as it was before the change.
func (d *Display) update(change func(*status)) status {
	d.mu.Lock()
	defer d.mu.Unlock()
	before := d.status
	change(&d.status)
	return before
}

const refreshInterval = 200 * time.Millisecond

func (d *Display) refreshUntil(stop <-chan struct{}) {
	defer close(d.stopped)
	ticker := time.NewTicker(refreshInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			d.refresh()
		case <-stop:
			d.writing.Lock()
			defer d.writing.Unlock()
			d.screen.clear()
			return
		}
	}
}

func (d *Display) refresh() {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.mu.Lock()
	current := d.status
	d.mu.Unlock()
	if current.cell.running {
		d.screen.show(current, time.Now())
	}
}
