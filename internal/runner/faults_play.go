package runner

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	// faultPatience is how long a restart or a switch may take, beyond what other faults explain.
	faultPatience = time.Minute
	faultRetry    = 50 * time.Millisecond
)

// saboteur carries out a cell's faults.
type saboteur struct {
	faults  []profile.Fault
	records []result.Fault
	// queues has the faults of each process, which take turns. A fault of the API is in a queue of its own.
	queues   []*faultQueue
	api      *faultSwitch
	ledger   *measure.Ledger
	lost     func(error)
	patience time.Duration

	// origin is the first measured arrival, on the ledger's clock.
	origin time.Duration
	// over is closed when the storm has ended.
	over chan struct{}
	// begun and ended count faults.
	begun, ended atomic.Int64
}

type faultQueue struct {
	victim *member
	faults []int
}

func (c *cellRun) newSaboteur(faults []profile.Fault) (*saboteur, error) {
	s := &saboteur{faults: faults, ledger: c.ledger, lost: c.topology.lost, patience: faultPatience + c.longestOutage(), over: make(chan struct{})}
	queueOf := map[*member]*faultQueue{}
	for i, f := range faults {
		victim := c.victimOf(f)
		if victim == nil && s.api == nil {
			var err error
			if s.api, err = newFaultSwitch(c.topology.kubeconfig()); err != nil {
				return nil, err
			}
		}
		if victim == nil || queueOf[victim] == nil {
			queueOf[victim] = &faultQueue{victim: victim}
			s.queues = append(s.queues, queueOf[victim])
		}
		queueOf[victim].faults = append(queueOf[victim].faults, i)
		s.records = append(s.records, result.Fault{Kind: string(f.Kind), Role: f.Role, Label: c.faultLabel(f), Planned: f.At.Seconds()})
	}
	return s, nil
}

// start returns a function that skips the faults to come, and ends those in effect.
func (s *saboteur) start(ctx context.Context) (stop func()) {
	var all sync.WaitGroup
	all.Go(func() {
		for offered := false; !offered; s.origin, offered = s.ledger.FirstArrival() {
			if !s.sleep(ctx, time.Millisecond) {
				return
			}
		}
		for _, queue := range s.queues {
			all.Go(func() { s.play(ctx, queue) })
		}
	})
	return func() {
		close(s.over)
		all.Wait()
	}
}

func (s *saboteur) now() time.Duration { return s.ledger.Now() - s.origin }

// sleep is false if the storm ended first.
func (s *saboteur) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-s.over:
		return false
	default:
	}
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-s.over:
	case <-ctx.Done():
	}
	return false
}

func (s *saboteur) play(ctx context.Context, queue *faultQueue) {
	for _, i := range queue.faults {
		if !s.sleep(ctx, s.faults[i].At.Duration-s.now()) {
			return
		}
		if err := s.carryOut(ctx, i, queue.victim); err != nil {
			s.lost(fmt.Errorf("the fault %q at %.4g s failed: %w", s.records[i].Label, s.records[i].Planned, err))
			return
		}
	}
}

func (s *saboteur) carryOut(ctx context.Context, i int, victim *member) (err error) {
	f, record := s.faults[i], &s.records[i]
	ctx, cancel := context.WithTimeout(ctx, f.For.Duration+s.patience)
	defer cancel()
	s.begun.Add(1)
	defer s.ended.Add(1)

	start := s.now()
	var end func() error
	switch f.Kind {
	case profile.Kill:
		victim.Kill()
		end = func() error { return s.restart(ctx, victim, f.Role) }
	case profile.Freeze:
		err, end = victim.Freeze(), victim.Thaw
	default:
		// This waits for a fakeapi that is down.
		err = s.api.turnOn(ctx, i, f)
		start, end = s.now(), func() error { return s.api.turnOff(ctx, i) }
	}
	if err != nil {
		return err
	}
	record.Happened, record.Start, record.End = true, start.Seconds(), start.Seconds()
	if f.For.Duration > 0 {
		s.sleep(ctx, start+f.For.Duration-s.now())
		err = end()
		record.End = s.now().Seconds()
	}
	return err
}

// restart tries again only if another fault may have been in the way, such as a dead etcd in fakeapi's.
func (s *saboteur) restart(ctx context.Context, victim *member, role string) error {
	for {
		endedBefore := s.ended.Load()
		switch err := victim.Restart(ctx); {
		case err == nil && role == profile.APIRole && s.api != nil:
			return s.api.restore(ctx)
		case err == nil, ctx.Err() != nil, s.begun.Load() == endedBefore+1:
			return err
		}
		time.Sleep(faultRetry)
	}
}
