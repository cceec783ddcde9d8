package quality

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// lookahead is how many changes late a binding can be and still be put back.
const lookahead = 8192

var podPriority = protofield.In[corev1.Pod]("spec.priority")

// queueOrder puts concurrent bindings back in the order of their decisions, as far as that is certain:
// a pod that was bound at its first attempt was decided before every younger one of no higher priority.
// It looks at no score, so it cannot flatter a scheduler.
type queueOrder struct {
	apply func(journal.Change) error
	held  []*heldChange
	// untouched has the pending pods that have not changed since they were created.
	untouched map[keyspace.ObjectKey]*queued
	// queues has the pods of each priority, oldest first, that no binding has yet come after.
	queues []priorityQueue
}

type priorityQueue struct {
	priority int32
	pods     []*queued
}

type queued struct {
	priority int32
	created  uint64
	// binding is set if that was the pod's first change.
	binding *heldChange
}

type heldChange struct {
	journal.Change
	binds   *queued
	applied bool
}

func newQueueOrder(apply func(journal.Change) error) *queueOrder {
	return &queueOrder{apply: apply, untouched: map[keyspace.ObjectKey]*queued{}}
}

func (o *queueOrder) add(change journal.Change) error {
	resource := change.Key.Resource()
	if !followed(resource) {
		return nil
	}
	held := &heldChange{Change: change}
	if resource == podResource {
		o.note(held)
	}
	if o.held = append(o.held, held); len(o.held) > lookahead {
		return o.release()
	}
	return nil
}

func (o *queueOrder) note(change *heldChange) {
	bound := len(protofield.PodNode.Bytes(change.Object)) > 0
	if pod := o.untouched[change.Key]; pod != nil {
		if delete(o.untouched, change.Key); bound {
			pod.binding, change.binds = change, pod
		}
	} else if change.Op == journal.Created && !bound {
		priority, _ := protowire.ConsumeVarint(podPriority.Bytes(change.Object))
		pod = &queued{priority: int32(priority), created: change.Version}
		o.untouched[change.Key] = pod
		o.enqueue(pod)
	}
}

// enqueue keeps the queues by falling priority.
func (o *queueOrder) enqueue(pod *queued) {
	i := 0
	for i < len(o.queues) && o.queues[i].priority > pod.priority {
		i++
	}
	if i == len(o.queues) || o.queues[i].priority != pod.priority {
		o.queues = slices.Insert(o.queues, i, priorityQueue{priority: pod.priority})
	}
	o.queues[i].pods = append(o.queues[i].pods, pod)
}

// release applies the oldest change, after the bindings that were decided before it.
func (o *queueOrder) release() error {
	change := o.held[0]
	o.held[0], o.held = nil, o.held[1:]
	for i := 0; change.binds != nil && i < len(o.queues) && o.queues[i].priority >= change.binds.priority; i++ {
		for q := &o.queues[i]; len(q.pods) > 0 && q.pods[0].created <= change.binds.created; {
			earlier := q.pods[0].binding
			q.pods[0], q.pods = nil, q.pods[1:]
			if err := o.applyOnce(earlier); err != nil {
				return err
			}
		}
	}
	return o.applyOnce(change)
}

func (o *queueOrder) applyOnce(change *heldChange) error {
	if change == nil || change.applied {
		return nil
	}
	change.applied = true
	return o.apply(change.Change)
}

func (o *queueOrder) flush() error {
	for len(o.held) > 0 {
		if err := o.release(); err != nil {
			return err
		}
	}
	return nil
}
