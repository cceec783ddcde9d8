package engine

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// attempt is the scheduling cycle.
func (s *Scheduler) attempt(ctx context.Context, p *pendingPod, start time.Time) {
	p.attempts++
	f := p.framework
	found := f.search(p.pod, p.nominated, s.start, f.percentage)
	if found.advance > 0 {
		s.start = (s.start + found.advance) % len(s.cluster.Order())
	}
	if err := f.searchError(&found); err != nil {
		s.retry(p, err.Error())
		return
	}
	if len(found.feasible) == 0 {
		diagnosis := Diagnosis{f, p.pod, found.scope}
		var message string
		message, p.nominated = diagnosis.postFilter()
		s.park(p, diagnosis.rejectors(), message)
		return
	}
	node, err := s.choose(p, found.feasible)
	if err != nil {
		s.retry(p, err.Error())
		return
	}

	b := s.assume(p, node)
	b.CycleStart, b.Examined = start, found.examined
	if r, refused := s.reserveAndPermit(b); refused {
		s.fail(b, r)
		return
	}
	b.CycleEnd = s.now()
	if len(b.waits) > 0 {
		s.hold(b, waiting)
		return
	}
	s.startBinding(ctx, b)
}

func (s *Scheduler) choose(p *pendingPod, feasible []cluster.NodeID) (cluster.NodeID, error) {
	if len(feasible) == 1 {
		return feasible[0], nil
	}
	totals, err := p.framework.score(p.pod, feasible, nil)
	if err != nil {
		return cluster.NoNode, err
	}
	return feasible[pickBest(totals, s.random)], nil
}

// assume counts the pod on its node from now on, ahead of the API server.
func (s *Scheduler) assume(p *pendingPod, node cluster.NodeID) *Binding {
	p.binding = &Binding{
		Pod:      p.pod.Object,
		Node:     s.cluster.Name(node),
		Queued:   p.queued,
		Attempts: p.attempts,
		owner:    p,
		assumed:  p.pod,
		mailbox:  &s.mailbox,
	}
	s.cluster.Place(p.pod, p.binding.Node)
	return p.binding
}

func (s *Scheduler) reserveAndPermit(b *Binding) (r refusal, refused bool) {
	f := b.owner.framework
	for _, h := range f.reservers {
		if status := h.plugin.Reserve(b); status.refuses() {
			return refusal{"Reserve", h.member, status}, true
		}
	}
	for _, h := range f.permits {
		switch status := h.plugin.Permit(b); {
		case status.is(wait):
			b.waits = append(b.waits, permitWait{h.member, status.timeout, s.now().Add(status.timeout)})
		case status.refuses():
			return refusal{"Permit", h.member, status}, true
		}
	}
	return refusal{}, false
}

// park puts a rejected pod in the unschedulable pool.
func (s *Scheduler) park(p *pendingPod, rejectors pluginSet, message string) {
	p.rejectors = rejectors
	s.queue.Park(&p.item, uint32(p.framework.interest(rejectors)), s.now())
	s.output.Report(Failure{p.pod.Object, corev1.PodReasonUnschedulable, message})
}

// retry backs a pod off after an error.
func (s *Scheduler) retry(p *pendingPod, message string) {
	s.queue.Retry(&p.item, s.now())
	s.output.Report(Failure{p.pod.Object, corev1.PodReasonSchedulerError, message})
}
