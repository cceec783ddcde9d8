// Package reconcile runs the loops that act on a cluster from inside fakeapi.
//
// Each controller is one goroutine that sleeps on the store's watch. In a pass
// it reads all changes so far, and commits all that follows from them. It keeps
// nothing that the store cannot tell it again, so after any failure, be it a
// conflict, etcd or an expired watch, a new one can take its place.
package reconcile

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

const (
	pauseAfterFailure = 250 * time.Millisecond
	// settleRounds is enough for the longest chain of controllers. A busy cluster never comes to rest.
	settleRounds = 12
)

// Controller decides what follows from the changes in a store.
type Controller interface {
	// Plan catches up with the store, and returns what must be written, in groups that belong together.
	Plan(now time.Time) ([][]registry.Write, error)
	// Feeds are those whose next change calls for another plan.
	Feeds() []*Feed
}

// Timed is a Controller that also acts when nothing has changed.
type Timed interface {
	// Due is when the next plan is needed, or zero.
	Due() time.Time
}

// Retrier is a Controller that outlives a conflict, which spares it reading everything again.
type Retrier interface {
	// Retry says that some groups of the last plan were stale, and left out.
	Retry()
}

// Set is the running controllers of a cluster.
type Set struct {
	loops   []*loop
	cancel  context.CancelFunc
	stopped <-chan struct{}
	running sync.WaitGroup
	commits atomic.Uint64
}

// Start runs a controller from each of the makers until Close.
func Start(r *registry.Registry, makers ...func() Controller) *Set {
	ctx, cancel := context.WithCancel(context.Background())
	set := &Set{cancel: cancel, stopped: ctx.Done()}
	for _, create := range makers {
		l := &loop{registry: r, create: create, commits: &set.commits, requests: make(chan chan<- error)}
		set.loops = append(set.loops, l)
		set.running.Go(func() { l.run(ctx) })
	}
	return set
}

// Settle returns once the controllers have acted on the writes acknowledged so far, and on
// each other's answers. It does not wait for what is due later, nor for more than settleRounds passes.
func (s *Set) Settle(ctx context.Context) error {
	for range settleRounds {
		before := s.commits.Load()
		if err := s.passEach(ctx); err != nil || s.commits.Load() == before {
			return err
		}
	}
	return nil
}

func (s *Set) passEach(ctx context.Context) error {
	for _, l := range s.loops {
		answer := make(chan error, 1)
		select {
		case l.requests <- answer:
		case <-s.stopped:
			return store.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case err := <-answer:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Close stops the controllers, and waits for them.
func (s *Set) Close() {
	s.cancel()
	s.running.Wait()
}

type loop struct {
	registry *registry.Registry
	create   func() Controller
	commits  *atomic.Uint64
	// requests each ask for a pass, and for its outcome.
	requests chan chan<- error
	// current is nil before the first pass and after a failed one.
	current Controller
}

func (l *loop) run(ctx context.Context) {
	for answer := chan<- error(nil); ; answer = l.sleep(ctx) {
		err := l.pass(ctx)
		for ctx.Err() == nil && (errors.Is(err, registry.ErrStale) || errors.Is(err, store.ErrExpired)) {
			err = l.pass(ctx)
		}
		if answer != nil {
			answer <- err
		}
		if ctx.Err() != nil {
			return
		}
	}
}

func (l *loop) pass(ctx context.Context) error {
	if l.current == nil {
		l.current = l.create()
	}
	writes, err := l.current.Plan(time.Now())
	if err == nil && len(writes) > 0 {
		err = l.registry.Commit(ctx, writes)
		l.commits.Add(1)
	}
	if retrier, ok := l.current.(Retrier); ok && errors.Is(err, registry.ErrStale) {
		retrier.Retry()
		return nil
	}
	if err != nil {
		l.current = nil
	}
	return err
}

// sleep waits for a reason to make a pass. If that is a request, it returns where to answer.
func (l *loop) sleep(ctx context.Context) chan<- error {
	cases := []reflect.SelectCase{receive(l.requests), receive(ctx.Done())}
	if l.current == nil {
		cases = append(cases, receive(time.After(pauseAfterFailure)))
	} else {
		for _, f := range l.current.Feeds() {
			cases = append(cases, receive(f.more))
		}
		if timed, ok := l.current.(Timed); ok && !timed.Due().IsZero() {
			cases = append(cases, receive(time.After(time.Until(timed.Due()))))
		}
	}
	if chosen, received, _ := reflect.Select(cases); chosen == 0 {
		return received.Interface().(chan<- error)
	}
	return nil
}

func receive[T any](channel <-chan T) reflect.SelectCase {
	return reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(channel)}
}
