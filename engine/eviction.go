package engine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Victim is a pod that is to make room for another.
type Victim struct {
	Namespace, Name string
	UID             types.UID
}

func victimOf(pod *cluster.Pod) Victim { return Victim{pod.Namespace, pod.Name, pod.UID} }

// Eviction is the decision to clear room on a node for a pod, on its way to
// the API server. Its fields are read-only.
type Eviction struct {
	Preemptor *corev1.Pod
	Node      string
	// Victims are to be deleted.
	Victims []Victim
	// Displaced are pods of lower priority whose nomination for Node is to be cleared.
	Displaced []*corev1.Pod

	owner   *pendingPod
	mailbox *mailbox
}

// Done reports the outcome of Output.Evict, once and from any goroutine. Nil
// means that every victim is terminating or gone. Until then the preemptor is not attempted.
func (e *Eviction) Done(err error) {
	news := evicted
	if err != nil {
		news = notEvicted
	}
	e.mailbox.post(letter{news: news, eviction: e})
}

// evict clears room for a parked pod on its nominated node.
func (s *Scheduler) evict(p *pendingPod, victims []*cluster.Pod) {
	e := &Eviction{Preemptor: p.pod.Object, Node: p.nominated, owner: p, mailbox: &s.mailbox}
	for _, nominee := range slices.Clone(s.cluster.Nominees(victims[0].Node)) {
		if nominee.Priority < p.pod.Priority {
			e.Displaced = append(e.Displaced, nominee.Object)
			displaced := s.pending[nominee.UID]
			s.nominate(displaced, "")
			s.queue.Unpark(&displaced.item)
		}
	}
	for _, victim := range victims {
		if owner := s.pending[victim.UID]; owner != nil && owner.binding.phase == waiting {
			s.fail(owner.binding, refusal{point: "Permit", status: Unschedulable("preempted")})
		} else {
			// Until the watch shows it terminating, the node's nominees would look for more victims.
			victim.Preempted = true
			e.Victims = append(e.Victims, victimOf(victim))
		}
	}
	if len(e.Victims)+len(e.Displaced) > 0 {
		p.evicting = true
		s.output.Evict(e)
	}
}

func (s *Scheduler) endEviction(e *Eviction, succeeded bool) {
	for _, victim := range e.Victims {
		if pod := s.placed(victim.UID); pod != nil {
			pod.Preempted = succeeded || pod.Preempted && pod.Terminating
		}
	}
	p := e.owner
	p.evicting = false
	switch {
	case s.pending[p.pod.UID] != p: // deleted or bound meanwhile
	case succeeded:
		s.queue.Resume(&p.item)
	default:
		s.queue.Remove(&p.item)
		s.queue.Retry(&p.item, s.now())
	}
}

// placed finds a bound or assumed pod.
func (s *Scheduler) placed(uid types.UID) *cluster.Pod {
	if p := s.pending[uid]; p != nil && p.binding != nil {
		return p.binding.assumed
	}
	return s.bound[uid]
}

// nominate moves the room held for a pod to node, or gives it up if node is empty.
func (s *Scheduler) nominate(p *pendingPod, node string) {
	old := p.nominated
	if old == "" && node == "" {
		return
	}
	p.nominated = node
	s.cluster.Nominate(p.pod, node)
	if id, ok := s.cluster.Lookup(old); ok && old != node {
		s.raise(Event{Kind: PodRemoved, OldPod: p.pod, Node: s.cluster.Node(id)})
	}
}
