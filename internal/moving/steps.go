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

// play returns when the step has ended, or for one in the background, when later steps can count on it.
func (s *Stage) play(ctx context.Context, c cue) error {
	a := &act{c, &result.Happening{By: c.section, Kind: string(c.Do), Label: string(c.Do)}}
	var rest func(context.Context, *act) error
	s.locked(func() {
		a.Start = s.clock().Seconds()
		s.happenings = append(s.happenings, a.Happening)
		rest = s.begin(a)
	})
	finish := func() error {
		err := rest(ctx, a)
		s.locked(func() { a.End = s.clock().Seconds() })
		if err != nil {
			return fmt.Errorf("%s[%d], %q, could not be carried out: %w", c.section, c.index, a.Label, err)
		}
		return nil
	}
	if c.inBackground() {
		s.linger(ctx, finish)
		return nil
	}
	return finish()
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
		return s.join
	case profile.Fail:
		return s.fail
	case profile.Drain:
		return s.drainNodes
	case profile.Upgrade:
		return s.upgrade
	}
	return s.removeNodes
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
