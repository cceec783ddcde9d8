package moving

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/pause"
)

// orderNodes wants the lock.
func (s *Stage) orderNodes(a *act) func(context.Context, *act) error {
	nodes := make([]*corev1.Node, s.Scaled(a.Count))
	names := make([]string, len(nodes))
	for i := range nodes {
		nodes[i] = s.reserve(a.Pool, a.Zone)
		names[i] = nodes[i].Name
	}
	a.name(names)
	return func(ctx context.Context, a *act) error {
		if err := pause.For(ctx, a.Boot.Duration); err != nil {
			return err
		}
		return s.Join(ctx, nodes...)
	}
}

func claim(n *node) { n.claimed = true }

func (s *Stage) drainNodes(ctx context.Context, a *act, nodes []*node) error {
	defer s.release(nodes...)
	// All are closed first, so that no pod moves to one that is next.
	if err := each(ctx, len(nodes), inFlight, func(ctx context.Context, i int) error { return s.Cordon(ctx, nodes[i].name) }); err != nil {
		return err
	}
	return each(ctx, len(nodes), len(nodes), func(ctx context.Context, i int) error {
		if _, err := s.drainFor(ctx, a, nodes[i]); err != nil || a.For.Duration == 0 {
			return err
		}
		if err := pause.For(ctx, a.For.Duration); err != nil {
			return err
		}
		return s.Uncordon(ctx, nodes[i].name)
	})
}

func (s *Stage) drainFor(ctx context.Context, a *act, n *node) (empty bool, err error) {
	drained, err := s.Drain(ctx, n.name, a.Timeout.Duration)
	s.locked(func() { a.Pods += drained.Evicted })
	return drained.Empty, err
}

// upgrade begins no further node once a drain has given up, as a managed cluster's upgrade then fails.
func (s *Stage) upgrade(ctx context.Context, a *act, nodes []*node) error {
	defer s.release(nodes...)
	var replaced atomic.Int64
	var blocked atomic.Bool
	err := each(ctx, len(nodes), s.Scaled(a.Surge), func(ctx context.Context, i int) error {
		if blocked.Load() {
			return nil
		}
		var zone string
		s.locked(func() { zone = nodes[i].zone })
		successor := s.Reserve(a.Pool, zone)
		if err := pause.For(ctx, a.Boot.Duration); err != nil {
			return err
		}
		if err := s.Join(ctx, successor); err != nil {
			return err
		}
		if empty, err := s.drainFor(ctx, a, nodes[i]); err != nil || !empty {
			blocked.Store(true)
			return err
		}
		replaced.Add(1)
		return s.Remove(ctx, nodes[i].name)
	})
	if err == nil && blocked.Load() {
		s.locked(func() { a.Label += fmt.Sprintf(", stopped after %d", replaced.Load()) })
	}
	return err
}

func (s *Stage) removeNodes(ctx context.Context, _ *act, nodes []*node) error {
	return each(ctx, len(nodes), inFlight, func(ctx context.Context, i int) error { return s.Remove(ctx, nodes[i].name) })
}

// name gives a step on nodes its label. It wants the lock.
func (a *act) name(nodes []string) {
	a.Nodes = slices.Clone(nodes[:min(len(nodes), namedNodes)])
	a.Label = fmt.Sprintf("%s %s%s", a.Do, counted(len(nodes), "node"), a.place())
	if a.Toleration != nil {
		a.Label += fmt.Sprintf(", tolerated for %v", a.Toleration.Duration)
	}
}

func (c cue) place() (words string) {
	if c.Pool != "" {
		words = " of pool " + c.Pool
	}
	if c.Zone != "" {
		words += " in " + c.Zone
	}
	return words
}
