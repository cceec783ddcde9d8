package moving

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	// glance is the pause between two looks at the view, and look that between two at the whole cluster.
	glance = 5 * time.Millisecond
	look   = 50 * time.Millisecond
	// quiet is the time that a scheduler or a controller has to act on a change.
	quiet = time.Second
	// restlessness is how many times its patience a cell waits for a cluster that keeps changing.
	restlessness = 10
)

// Start makes the Deployments and plays the steps that come before the storm. The others then await their time.
// A controller may be nil.
func (s *Stage) Start(ctx context.Context, controllers ...Controller) error {
	ctx, s.stop = context.WithCancel(ctx)
	for _, c := range controllers {
		if c != nil {
			s.controllers = append(s.controllers, c)
		}
	}
	started := s.clock()
	if err := s.follow(ctx); err != nil {
		return err
	}
	for _, c := range s.controllers {
		s.tasks.Go(func() { s.report(ctx, c.Run(ctx)) })
	}
	if err := s.deploy(ctx); err != nil {
		return err
	}
	for i, step := range s.profile.Prepare {
		if err := s.open(ctx, cue{step, "prepare", i})(); err != nil {
			return err
		}
	}
	s.conduct(ctx)
	s.locked(func() {
		s.prepared = s.clock() - started
		s.still = len(s.profile.Steps)+len(s.deployments)+len(s.controllers)+s.pending == 0 && !s.lingering
	})
	// The watches would only take CPU from the storm.
	if s.still {
		s.stop()
	}
	return nil
}

// report ends the cell for an error, unless that is the echo of its end.
func (s *Stage) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.options.Fail(err)
	}
}

// linger runs a task that the cell does not wait for.
func (s *Stage) linger(ctx context.Context, task func() error) {
	s.locked(func() { s.lingering = true })
	s.tasks.Go(func() { s.report(ctx, task()) })
}

// conduct begins the timed steps one after another, so that those of one moment keep the order of the list.
func (s *Stage) conduct(ctx context.Context) {
	var cues []cue
	for i, step := range s.profile.Steps {
		cues = append(cues, cue{step, "steps", i})
		// A step that the cell does not wait for need not begin, either.
		s.steps.Add(oneIf(!cues[i].inBackground()))
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.At.Duration, b.At.Duration) })
	s.tasks.Go(func() {
		for _, c := range cues {
			finish := func() error { return nil }
			if s.reach(ctx, c.At.Duration) {
				finish = s.open(ctx, c)
			}
			if !c.inBackground() {
				s.tasks.Go(func() {
					defer s.steps.Done()
					s.report(ctx, finish())
				})
			}
		}
	})
}

// reach waits for a time since the first measured arrival. It is false if ctx has ended.
func (s *Stage) reach(ctx context.Context, at time.Duration) bool {
	for s.Now() < 0 {
		if pause.For(ctx, glance) != nil {
			return false
		}
	}
	return pause.For(ctx, at-s.Now()) == nil && ctx.Err() == nil
}

// Settle returns when the steps have ended, and both the cluster and, by settleStorm, the storm's pods have come to rest.
func (s *Stage) Settle(ctx context.Context, settleStorm func(context.Context) error) error {
	if s.still {
		return settleStorm(ctx)
	}
	s.steps.Wait()
	for allowance := restlessness * s.patience; ; {
		started := time.Now()
		if err := s.awaitRest(ctx, allowance); err != nil {
			return err
		}
		allowance -= time.Since(started)
		if err := settleStorm(ctx); err != nil {
			return err
		}
		if unrest, _ := s.unrest(); unrest == "" {
			return nil
		}
	}
}

func (s *Stage) awaitRest(ctx context.Context, allowance time.Duration) error {
	started := time.Now()
	changes, changed := s.Changes(), started
	unbound, calmSince := s.unboundReplicas(), started
	for {
		unrest, mayStir := s.unrest()
		if now := s.Changes(); now != changes {
			changes, changed = now, time.Now()
		}
		// A pod looks unschedulable until its next attempt, which may be far back in the scheduler's queue.
		if now := s.unboundReplicas(); now != unbound {
			unbound, calmSince = now, time.Now()
		}
		switch {
		case unrest == "" && (!mayStir || time.Since(calmSince) >= quiet+s.options.Outage):
			return context.Cause(ctx)
		case unrest == "":
		case time.Since(changed) > s.patience:
			return fmt.Errorf("nothing changed for %v (load.timeout) while %s", s.patience, unrest)
		case time.Since(started) > allowance:
			return fmt.Errorf("the cluster was still changing after %v (%d times load.timeout): %s", restlessness*s.patience, restlessness, unrest)
		default:
			calmSince = time.Now()
		}
		if err := pause.For(ctx, look); err != nil {
			return err
		}
	}
}

// unrest says what is under way, if anything. mayStir says that more may follow from the last change all the same.
func (s *Stage) unrest() (what string, mayStir bool) {
	for _, c := range s.controllers {
		if c.Busy() {
			return "the autoscaler or the descheduler was at work", true
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	mayStir = len(s.controllers) > 0
	for _, d := range s.deployments {
		if what := d.unrest(s.patience); what != "" {
			return what, true
		}
		mayStir = mayStir || d.group.unbound > 0
	}
	return "", mayStir
}

func (s *Stage) unboundReplicas() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.deployments {
		count += d.group.unbound
	}
	return count
}

// await returns once left, which is called under the lock, is 0. It fails if that stays the same for too long.
func (s *Stage) await(ctx context.Context, what string, left func() int) error {
	for last, changed := 0, time.Now(); ; {
		var count int
		s.locked(func() { count = left() })
		switch {
		case count <= 0:
			return nil
		case count != last:
			last, changed = count, time.Now()
		case time.Since(changed) > s.patience:
			return fmt.Errorf("nothing changed for %v (load.timeout) with %d %s", s.patience, count, what)
		}
		if err := pause.For(ctx, glance); err != nil {
			return err
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Close cuts off what still runs, and returns the figures.
func (s *Stage) Close() *result.Moving {
	s.stop()
	s.tasks.Wait()
	var moving *result.Moving
	s.locked(func() { moving = s.summarize() })
	for _, c := range s.controllers {
		c.Record(moving)
	}
	return moving
}
