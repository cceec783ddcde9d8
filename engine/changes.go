package engine

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/cluster"
)

// SetNode adds or updates a node, which must not be modified afterwards.
func (s *Scheduler) SetNode(node *corev1.Node) {
	event := Event{Kind: NodeAdded, Node: node}
	if _, event.OldNode = s.cluster.SetNode(node); event.OldNode != nil {
		event.Kind = NodeUpdated
	} else {
		s.shard = nil
	}
	s.raise(event)
}

// DeleteNode removes a node, if it is known.
func (s *Scheduler) DeleteNode(name string) {
	if old := s.cluster.DeleteNode(name); old != nil {
		s.shard = nil
		s.raise(Event{Kind: NodeRemoved, OldNode: old})
	}
}

// ReplaceNodes makes these the only nodes, as after a list.
func (s *Scheduler) ReplaceNodes(nodes []*corev1.Node) {
	listed := make(map[string]bool, len(nodes))
	for _, node := range nodes {
		listed[node.Name] = true
	}
	for _, id := range s.cluster.Order() {
		if name := s.cluster.Name(id); !listed[name] {
			s.DeleteNode(name)
		}
	}
	for _, node := range nodes {
		s.SetNode(node)
	}
}

// SetObject adds or updates a supporting object, such as a Service or a
// volume claim, which must not be modified afterwards.
func (s *Scheduler) SetObject(object metav1.Object) {
	s.raise(Event{Kind: ObjectChanged, Object: object, OldObject: s.cluster.SetObject(object)})
}

// DeleteObject removes the object of this type, namespace and name, if it is known.
func (s *Scheduler) DeleteObject(object metav1.Object) {
	if old := s.cluster.DeleteObject(object); old != nil {
		s.raise(Event{Kind: ObjectChanged, OldObject: old})
	}
}

// ReplaceObjects makes these the only objects of the same type as kind, as after a list.
func (s *Scheduler) ReplaceObjects(kind metav1.Object, objects []metav1.Object) {
	key := func(o metav1.Object) types.NamespacedName {
		return types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}
	}
	listed := make(map[types.NamespacedName]bool, len(objects))
	for _, object := range objects {
		listed[key(object)] = true
	}
	for _, object := range slices.Collect(s.cluster.ObjectsLike(kind)) {
		if !listed[key(object)] {
			s.DeleteObject(object)
		}
	}
	for _, object := range objects {
		s.SetObject(object)
	}
}

// SetPod adds or updates a pod, which is identified by its UID and must not be modified afterwards.
// Of a bound pod, only what its fields point to is kept, so the struct itself may be used again.
func (s *Scheduler) SetPod(pod *corev1.Pod) {
	framework := s.frameworks[cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)]
	switch {
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		s.DeletePod(pod.UID)
	case pod.Spec.NodeName != "":
		s.setBound(pod)
	case framework == nil || pod.DeletionTimestamp != nil:
		s.DeletePod(pod.UID)
	default:
		s.setPending(pod, framework)
	}
}

// DeletePod removes a pod, if it is known.
func (s *Scheduler) DeletePod(uid types.UID) {
	pod := s.dropPending(uid)
	if pod == nil {
		pod = s.bound[uid]
		delete(s.bound, uid)
	}
	if pod != nil {
		s.raise(s.vacate(pod))
	}
}

// ReplacePods makes these the only pods, as after a list. A pod that is
// listed unbound keeps the binding that is under way.
func (s *Scheduler) ReplacePods(pods []*corev1.Pod) {
	listed := make(map[types.UID]bool, len(pods))
	for _, pod := range pods {
		listed[pod.UID] = true
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(s.pending)), maps.Keys(s.bound))
	gone := slices.DeleteFunc(known, func(uid types.UID) bool { return listed[uid] })
	slices.Sort(gone)
	for _, uid := range gone {
		s.DeletePod(uid)
	}
	for _, pod := range pods {
		s.SetPod(pod)
	}
}

func (s *Scheduler) setPending(object *corev1.Pod, framework *Framework) {
	if s.bound[object.UID] != nil { // a stale version: pods never leave their node
		return
	}
	pod := s.cluster.NewPod(object)
	p := s.pending[pod.UID]
	if p == nil {
		p = &pendingPod{pod: pod, framework: framework, foreign: !s.owns(object)}
		p.item.Value, p.item.Priority = p, pod.Priority
		s.pending[pod.UID] = p
		s.nominate(p, object.Status.NominatedNodeName)
		if !p.foreign && s.admit(p) {
			s.queue.Add(&p.item)
		}
		return
	}
	old := p.pod.Object
	p.pod = pod
	s.nominate(p, p.nominated)
	s.reassign(p)
	switch {
	case s.queue.Parked(&p.item) && edited(old, object):
		if s.queue.Remove(&p.item); s.admit(p) {
			s.queue.Resume(&p.item)
		}
	case p.binding != nil && edited(old, object):
		p.binding.helped = ^pluginSet(0)
	}
}

// edited ignores the status, which the scheduler itself writes after each failure.
func edited(old, pod *corev1.Pod) bool {
	return !maps.Equal(old.Labels, pod.Labels) || !maps.Equal(old.Annotations, pod.Annotations) ||
		!reflect.DeepEqual(&old.Spec, &pod.Spec)
}

// dropPending stops scheduling a pod. If the pod is assumed, it returns the
// record that is still on the node.
func (s *Scheduler) dropPending(uid types.UID) *cluster.Pod {
	p := s.pending[uid]
	if p == nil {
		return nil
	}
	delete(s.pending, uid)
	s.queue.Remove(&p.item)
	s.nominate(p, "")
	b := p.binding
	if b == nil {
		return nil
	}
	p.binding = nil
	if b.phase == waiting {
		s.abandon(b)
	}
	return b.assumed
}

func (s *Scheduler) setBound(object *corev1.Pod) {
	pod, node := s.cluster.NewPod(object), object.Spec.NodeName
	event := Event{Kind: PodAdded}
	old := s.dropPending(pod.UID)
	if old == nil && s.bound[pod.UID] != nil {
		old, event.Kind = s.bound[pod.UID], PodUpdated
	}
	if old != nil {
		pod.Preempted = pod.Preempted || old.Preempted
		old.StartTime, old.Preempted = pod.StartTime, pod.Preempted
	}

	switch {
	case old == nil:
		s.cluster.Place(pod, node)
	case s.cluster.Name(old.Node) != node || old.Shape != pod.Shape || old.Terminating != pod.Terminating:
		removal := s.vacate(old)
		s.cluster.Place(pod, node)
		if event.Kind == PodUpdated {
			event.OldPod = old
		} else {
			s.raise(removal)
		}
	case event.Kind == PodUpdated: // in nothing that a filter reads
		return
	default: // bound as assumed
		pod = old
	}
	pod.Object, s.bound[pod.UID] = nil, pod
	event.Pod, event.Node = pod, s.cluster.Node(pod.Node)
	s.raise(event)
}

// vacate takes a pod off its node and returns the event to raise.
func (s *Scheduler) vacate(pod *cluster.Pod) Event {
	event := Event{Kind: PodRemoved, OldPod: pod, Node: s.cluster.Node(pod.Node)}
	s.cluster.Remove(pod)
	return event
}

// raise wakes the parked pods that the event helps. Pods in flight note it,
// so that a rejection still to come does not leave them waiting for it.
func (s *Scheduler) raise(event Event) {
	s.queue.Wake(uint32(event.Kind), func(p *pendingPod) bool {
		return p.rejectors == 0 || p.framework.helped(p.rejectors, p.pod, event) != 0
	})
	for _, b := range s.held {
		if p := b.owner; p.binding == b {
			b.helped |= p.framework.helped(p.framework.late&^b.helped, p.pod, event)
		}
	}
}
