package saboteur

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	// faultPatience is how long a restart or a switch may take, beyond what other faults explain.
	faultPatience = time.Minute
	faultRetry    = 50 * time.Millisecond
)

// Victim is a process, and those that take its place.
type Victim interface {
	Kill()
	// Restart returns when the next process is ready.
	Restart(context.Context) error
	Freeze() error
	Thaw() error
}

// Clock is the storm's.
type Clock interface {
	Now() time.Duration
	FirstArrival() (at time.Duration, offered bool)
}

// Fault is one of the profile's, with its name in results.
type Fault struct {
	profile.Fault
	Label string
	// Victim is nil for a fault of the API.
	Victim Victim
}

// Plan is the faults of one cell, in the order of their times.
type Plan struct {
	Faults []Fault
	Clock  Clock
	// Kubeconfig leads to the fakeapi that takes the faults of the API.
	Kubeconfig string
	// Outage is the longest time for which faults follow each other without a break.
	Outage time.Duration
	// Fail hears of a fault that could not be carried out.
	Fail func(error)
}

type saboteur struct {
	Plan
	records []result.Fault
	api     *faultSwitch

	// origin is the first measured arrival, on the Clock.
	origin time.Duration
	// over is closed when the storm has ended.
	over chan struct{}
	// begun and ended count faults.
	begun, ended atomic.Int64
}

// Start plays the plan from the first measured arrival on. stop skips the
// faults to come, ends those in effect, and tells what became of each.
func Start(ctx context.Context, plan Plan) (stop func() []result.Fault, err error) {
	s := &saboteur{Plan: plan, over: make(chan struct{})}
	for _, f := range plan.Faults {
		s.records = append(s.records, result.Fault{Kind: string(f.Kind), Role: f.Role, Label: f.Label, Planned: f.At.Seconds()})
	}
	if slices.ContainsFunc(plan.Faults, func(f Fault) bool { return f.Victim == nil }) {
		if s.api, err = newFaultSwitch(plan.Kubeconfig); err != nil {
			return nil, err
		}
	}
	var all sync.WaitGroup
	all.Go(func() {
		for offered := false; !offered; s.origin, offered = s.Clock.FirstArrival() {
			if !s.sleep(ctx, time.Millisecond) {
				return
			}
		}
		for _, queue := range queues(plan.Faults) {
			all.Go(func() { s.play(ctx, queue) })
		}
	})
	return func() []result.Fault {
		close(s.over)
		all.Wait()
		return s.records
	}, nil
}

// queues lists the faults of each process, which take turns. A fault of the API is in a queue of its own.
func queues(faults []Fault) (all [][]int) {
	queueOf := map[Victim]int{}
	for i, f := range faults {
		if _, has := queueOf[f.Victim]; !has || f.Victim == nil {
			queueOf[f.Victim] = len(all)
			all = append(all, nil)
		}
		all[queueOf[f.Victim]] = append(all[queueOf[f.Victim]], i)
	}
	return all
}

func (s *saboteur) now() time.Duration { return s.Clock.Now() - s.origin }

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

func (s *saboteur) play(ctx context.Context, queue []int) {
	for _, i := range queue {
		if !s.sleep(ctx, s.Faults[i].At.Duration-s.now()) {
			return
		}
		if err := s.carryOut(ctx, i); err != nil {
			s.Fail(fmt.Errorf("the fault %q at %.4g s failed: %w", s.records[i].Label, s.records[i].Planned, err))
			return
		}
	}
}

func (s *saboteur) carryOut(ctx context.Context, i int) (err error) {
	f, record := s.Faults[i], &s.records[i]
	ctx, cancel := context.WithTimeout(ctx, f.For.Duration+faultPatience+s.Outage)
	defer cancel()
	s.begun.Add(1)
	defer s.ended.Add(1)

	start := s.now()
	var end func() error
	switch f.Kind {
	case profile.Kill:
		f.Victim.Kill()
		end = func() error { return s.restart(ctx, f.Victim, f.Role) }
	case profile.Freeze:
		err, end = f.Victim.Freeze(), f.Victim.Thaw
	default:
		// This waits for a fakeapi that is down.
		err = s.api.turnOn(ctx, i, f.Fault)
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
func (s *saboteur) restart(ctx context.Context, victim Victim, role string) error {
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
