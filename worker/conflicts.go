package worker

import (
	"context"
	"time"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

const (
	// catchUpLimit retries a pod even if the watch stalls.
	catchUpLimit = time.Second
	catchUpPoll  = time.Millisecond
)

// conflictError is a refusal for what the worker had yet to see.
type conflictError struct {
	error
	cause   apiext.Cause
	version uint64
}

func (e *conflictError) Unwrap() error { return e.error }

// setback is a refused binding that waits for the watch. It keeps its room
// meanwhile, which turns other pods away from a node that only seems to have some.
type setback struct {
	binding  *engine.Binding
	version  uint64
	deadline time.Time
}

func (b *binder) refused(a assignment, conflict *conflictError) {
	b.metrics.conflicts.WithLabelValues(string(conflict.cause)).Inc()
	b.setbacks.push(setback{a.Binding, conflict.version, time.Now().Add(b.view.staleness + catchUpLimit)})
}

func (b *binder) catchUp(ctx context.Context, setbacks []setback) {
	for _, s := range setbacks {
		for b.view.reached.Load() < s.version && time.Now().Before(s.deadline) {
			if pause.For(ctx, catchUpPoll) != nil {
				return
			}
		}
		s.binding.Conflict()
	}
}

// checkFor is nil if bindings go unchecked.
func checkFor(api *client, team Team, worker string, settings schedconfig.Settings) *apiext.Check {
	if !api.checks || team.Unchecked {
		return nil
	}
	check := &apiext.Check{Worker: worker, Profiles: map[string]apiext.Waiver{}}
	for _, profile := range settings.Profiles {
		check.Profiles[profile.SchedulerName] = apiext.Waiver(settings.Unchecked(profile.SchedulerName))
	}
	return check
}
