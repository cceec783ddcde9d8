package moving

import (
	"context"
	"fmt"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// cue is a step, and its place in the profile.
type cue struct {
	profile.Step
	section string
	index   int
}

func (c cue) inBackground() bool { return c.Background || c.Do == profile.Cycle }

// act is a step as it happens. Its Happening is on the clock, and changes only under the lock.
type act struct {
	cue
	*result.Happening
}

// open begins a step, so that later ones can count on it. finish plays the rest, unless that is in the background.
func (s *Stage) open(ctx context.Context, c cue) (finish func() error) {
	a := &act{c, &result.Happening{By: c.section, Kind: string(c.Do), Label: string(c.Do)}}
	var rest func(context.Context, *act) error
	s.locked(func() {
		a.Start = s.clock().Seconds()
		s.happenings = append(s.happenings, a.Happening)
		rest = s.begin(a)
	})
	finish = func() error {
		err := rest(ctx, a)
		s.locked(func() { a.End = s.clock().Seconds() })
		if err != nil {
			return fmt.Errorf("%s[%d], %q, could not be carried out: %w", c.section, c.index, a.Label, err)
		}
		return nil
	}
	if c.inBackground() {
		s.linger(ctx, finish)
		return func() error { return nil }
	}
	return finish
}

// begin does the part of a step that takes no time, under the lock, and returns the rest.
func (s *Stage) begin(a *act) func(context.Context, *act) error {
	switch a.Do {
	case profile.CreatePods:
		return s.planPods(a)
	case profile.DeletePods:
		return s.doomPods(a)
	case profile.Barrier:
		return s.raiseBarrier(a)
	case profile.Sleep:
		a.Label = fmt.Sprintf("sleep for %v", a.For.Duration)
		return func(ctx context.Context, a *act) error { return pause.For(ctx, a.For.Duration) }
	case profile.Create:
		a.Label = "create " + counted(len(a.Objects), "object")
		return s.createObjects
	case profile.Cycle:
		a.Label = fmt.Sprintf("cycle %s every %v", counted(len(a.Objects), "object"), a.Every.Duration)
		return s.cycle
	case profile.Scale:
		return s.scale
	case profile.Join:
		return s.orderNodes(a)
	case profile.Fail:
		return s.onNodes(a, func(n *node) bool { return !n.inOutage && !n.removed }, s.cutOff, s.fail)
	case profile.Drain:
		return s.onNodes(a, func(n *node) bool { return !n.claimed && !n.down() && !n.cordoned }, claim, s.drainNodes)
	case profile.Upgrade:
		return s.onNodes(a, func(n *node) bool { return !n.claimed && !n.down() }, claim, s.upgrade)
	}
	return s.onNodes(a, func(n *node) bool { return !n.claimed && !n.removed }, claim, s.removeNodes)
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
