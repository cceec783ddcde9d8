package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/podstorm/podstorm/engine/internal/tally"
)

type permitWait struct {
	plugin   member
	timeout  time.Duration
	deadline time.Time
}

func (s *Scheduler) read(ctx context.Context, l letter) {
	b := l.binding
	switch l.news {
	case allowed:
		if b.phase != waiting {
			return
		}
		b.waits = slices.DeleteFunc(b.waits, func(w permitWait) bool { return w.plugin.name == l.refusal.plugin.name })
		if len(b.waits) == 0 {
			s.startBinding(ctx, b)
		}
	case denied:
		if b.phase == waiting {
			s.fail(b, l.refusal)
		}
	case prepared:
		s.send(b)
	case boundByPlugin:
		s.release(b, sent)
	case refused:
		s.fail(b, l.refusal)
	case conflicted:
		s.redo(b)
	case evicted, notEvicted:
		s.endEviction(l.eviction, l.news == evicted)
	}
}

// startBinding begins the binding cycle of a permitted pod.
func (s *Scheduler) startBinding(ctx context.Context, b *Binding) {
	var needed []hook[PreBindPlugin]
	for _, h := range b.owner.framework.preBinds {
		if h.plugin.NeedsPreBind(b) {
			needed = append(needed, h)
		}
	}
	if len(needed) == 0 && len(b.owner.framework.binders) == 0 {
		s.send(b)
		return
	}
	s.hold(b, preparing)
	s.prepareConcurrently(ctx, b, needed)
}

func (s *Scheduler) prepareConcurrently(ctx context.Context, b *Binding, preBinds []hook[PreBindPlugin]) {
	s.goroutines.Go(func() { s.mailbox.post(prepare(ctx, b, preBinds)) })
}

func prepare(ctx context.Context, b *Binding, preBinds []hook[PreBindPlugin]) letter {
	for _, h := range preBinds {
		if status := h.plugin.PreBind(ctx, b); status.refuses() {
			return letter{news: refused, binding: b, refusal: refusal{"PreBind", h.member, status}}
		}
	}
	for _, h := range b.owner.framework.binders {
		switch status := h.plugin.Bind(ctx, b); {
		case status == nil:
			b.Done(nil)
			return letter{news: boundByPlugin, binding: b}
		case status.refuses():
			return letter{news: refused, binding: b, refusal: refusal{"Bind", h.member, status}}
		}
	}
	return letter{news: prepared, binding: b}
}

func (s *Scheduler) send(b *Binding) {
	if b.owner.binding != b { // the pod went away during PreBind
		s.abandon(b)
		return
	}
	s.release(b, sent)
	s.output.Bind(b)
}

// hold keeps track of a binding that a plugin may yet reject.
func (s *Scheduler) hold(b *Binding, next phase) {
	if b.phase == deciding {
		s.held = append(s.held, b)
	}
	b.phase = next
	for _, w := range b.waits {
		s.nextDeadline = earlier(s.nextDeadline, w.deadline)
	}
}

func (s *Scheduler) release(b *Binding, next phase) {
	if b.phase == waiting || b.phase == preparing {
		at := slices.Index(s.held, b)
		s.held = slices.Delete(s.held, at, at+1)
	}
	b.phase = next
}

func (s *Scheduler) expireWaits(now time.Time) {
	if s.nextDeadline.IsZero() || now.Before(s.nextDeadline) {
		return
	}
	s.nextDeadline = time.Time{}
	for _, b := range slices.Clone(s.held) {
		for _, w := range b.waits {
			if now.Before(w.deadline) {
				s.nextDeadline = earlier(s.nextDeadline, w.deadline)
				continue
			}
			reason := fmt.Sprintf("rejected due to timeout after waiting %s at plugin %s", w.timeout, w.plugin.name)
			s.fail(b, refusal{"Permit", w.plugin, Unschedulable(reason)})
			break
		}
	}
}

// abandon ends a binding that will not be made.
func (s *Scheduler) abandon(b *Binding) {
	s.release(b, abandoned)
	for _, h := range slices.Backward(b.owner.framework.reservers) {
		h.plugin.Unreserve(b)
	}
}

// forget abandons a binding and frees its room. It reports whether the pod is to be queued again.
func (s *Scheduler) forget(b *Binding) bool {
	if b.phase == abandoned {
		return false
	}
	othersSawIt := b.phase != deciding || b.wasNominee
	s.abandon(b)
	p := b.owner
	if p.binding != b { // the pod has since been deleted, or seen bound
		return false
	}
	p.binding = nil
	if removal := s.vacate(b.assumed); othersSawIt {
		s.raise(removal)
	}
	return !p.foreign
}

// fail forgets a binding and queues its pod again.
func (s *Scheduler) fail(b *Binding, r refusal) {
	if !s.forget(b) {
		return
	}
	p := b.owner
	if !r.status.rejects() {
		s.retry(p, pluginError(r.point, r.plugin.name, r.status).Error())
		return
	}
	var t tally.Tally[*Status]
	t.Add(r.status)
	s.park(p, r.plugin.bit, t.String(), new(""))
	if b.helped&r.plugin.bit != 0 {
		s.queue.Unpark(&p.item)
	}
}
