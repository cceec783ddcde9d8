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
	s.attempts++
	f := p.framework
	found, bestOf := s.find(p, start)
	if found.advance > 0 {
		s.start = (s.start + found.advance) % len(s.cluster.Order())
	}
	if err := f.searchError(&found); err != nil {
		s.retry(p, err.Error())
		return
	}
	if len(found.feasible) == 0 {
		s.turnAway(p, found.scope)
		return
	}
	node, err := s.choose(p, found.feasible, bestOf)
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

// turnAway parks a pod that fits nowhere, and carries out what PostFilter makes of that.
func (s *Scheduler) turnAway(p *pendingPod, searched scope) {
	diagnosis := Diagnosis{Nominated: p.nominated, Random: s.random, framework: p.framework, pod: p.pod, scope: searched}
	message, nomination := diagnosis.postFilter()
	if s.share.Place > 0 && len(diagnosis.victims) > 0 { // two preemptors could evict for the same room
		diagnosis.victims, nomination = nil, nil
	}
	s.park(p, diagnosis.rejectors(), message, nomination)
	if len(diagnosis.victims) > 0 {
		s.evict(p, diagnosis.victims)
	}
}

func (s *Scheduler) choose(p *pendingPod, feasible []cluster.NodeID, bestOf int) (cluster.NodeID, error) {
	if len(feasible) == 1 {
		return feasible[0], nil
	}
	totals, err := p.framework.score(p.pod, feasible, nil)
	if err != nil {
		return cluster.NoNode, err
	}
	if bestOf > 1 {
		return feasible[pickAmongBest(totals, bestOf, s.random)], nil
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
	if p.nominated == p.binding.Node { // the room passes to the pod itself, so nobody is to be woken
		p.nominated, p.binding.wasNominee = "", true
		s.cluster.Nominate(p.pod, "")
	}
	s.cluster.PlaceAt(p.pod, node)
	s.nominate(p, "")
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
func (s *Scheduler) park(p *pendingPod, rejectors pluginSet, message string, nomination *string) {
	s.report(p, corev1.PodReasonUnschedulable, message, nomination)
	p.rejectors = rejectors
	s.queue.Park(&p.item, uint32(p.framework.interest(rejectors)), s.now())
}

// retry backs a pod off after an error.
func (s *Scheduler) retry(p *pendingPod, message string) {
	s.report(p, corev1.PodReasonSchedulerError, message, new(""))
	s.queue.Retry(&p.item, s.now())
}

// report comes before the pod is queued, so that the room it gives up does not wake the pod itself.
func (s *Scheduler) report(p *pendingPod, reason, message string, nomination *string) {
	if nomination != nil {
		s.nominate(p, *nomination)
	}
	s.output.Report(Failure{Pod: p.pod.Object, Reason: reason, Message: message, Nomination: nomination, Scheduler: p.framework.name})
}
