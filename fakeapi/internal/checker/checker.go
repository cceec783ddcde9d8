package checker

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Checker belongs to one store.
type Checker struct {
	// binder made the newest binding, at version newest. Nobody else has bound a pod after version others.
	binder         string
	newest, others uint64

	view *view
	mark store.Mark
}

// New returns the checker of a store that was opened at this version.
func New(opened uint64) *Checker {
	if opened < journal.FirstVersion {
		return &Checker{}
	}
	// Anyone may have made the last change before a restart.
	return &Checker{newest: opened, others: opened}
}

// alone says that the worker knows of every binding, because it made it or listed it.
func (c *Checker) alone(check *apiext.Check) bool {
	if check.Worker == c.binder {
		return c.others <= check.Since
	}
	return c.newest <= check.Since
}

// Round is the bindings of one request, between which nothing else is written.
type Round struct {
	checker *Checker
	tx      store.Tx
	check   apiext.Check
	// view is nil if the bindings go unchecked.
	view       *view
	frameworks map[string]*engine.Framework
	// admitted is the record of the pod that Judge last let pass.
	admitted *cluster.Pod
}

// Begin starts a round. Plain bindings, whose check is nil, need one too.
func (c *Checker) Begin(tx store.Tx, check *apiext.Check) (*Round, error) {
	r := &Round{checker: c, tx: tx}
	if check == nil {
		return r, nil
	}
	if r.check = *check; c.alone(check) {
		return r, nil
	}
	if err := c.catchUp(tx); err != nil {
		c.view = nil
		return nil, fmt.Errorf("read the cluster to check bindings: %w", err)
	}
	r.view, r.frameworks = c.view, map[string]*engine.Framework{}
	return r, nil
}

func (c *Checker) catchUp(tx store.Tx) error {
	changes, ok := tx.Since(c.mark, followed)
	if c.view == nil || !ok || len(c.view.frameworks) > maxWaivers {
		c.view, changes = newView(), everything(tx)
	}
	for change := range changes {
		if err := c.view.apply(change); err != nil {
			return fmt.Errorf("%s: %w", change.Key, err)
		}
	}
	c.mark = tx.Mark()
	return nil
}

// Checks says whether Judge looks at the bindings.
func (r *Round) Checks() bool { return r.view != nil }

// Refusal is why a pod may not go to a node.
type Refusal struct {
	Cause  apiext.Cause
	Reason string
	// Version is that of the newest change to a pod that was counted.
	Version uint64
}

// Judge returns nil if the unbound pod may go to the node. Only the pod's
// node name, annotations, version and status may be changed afterwards.
func (r *Round) Judge(object *corev1.Pod, nodeName string) (*Refusal, error) {
	v := r.view
	if v == nil {
		return nil, nil
	}
	node, exists := v.cluster.Lookup(nodeName)
	if !exists {
		return &Refusal{apiext.CauseMissingNode, "the node does not exist", v.podVersion}, nil
	}
	framework, err := r.frameworkOf(schedulerOf(object))
	if err != nil {
		return nil, err
	}
	pod := v.cluster.NewPod(object)
	objection := framework.Admit(pod, node, func(nominee *cluster.Pod) bool { return r.heeds(object, nodeName, pod.Priority, nominee) })
	if objection == nil {
		r.admitted = pod
		return nil, nil
	}
	cause, reason := explain(objection)
	return &Refusal{cause, reason, v.podVersion}, nil
}

// heeds leaves out the nominations that would refuse a pod for ever: those of a
// scheduler that the worker does not see, and an equal's where each would yield to the other.
func (r *Round) heeds(pod *corev1.Pod, node string, priority int32, nominee *cluster.Pod) bool {
	scheduler := schedulerOf(nominee.Object)
	if _, served := r.check.Profiles[scheduler]; !served && scheduler != schedulerOf(pod) {
		return false
	}
	return pod.Status.NominatedNodeName != node || nominee.Priority > priority
}

func (r *Round) frameworkOf(scheduler string) (f *engine.Framework, err error) {
	if f = r.frameworks[scheduler]; f == nil {
		f, err = r.view.frameworkFor(r.check.Profiles[scheduler])
		r.frameworks[scheduler] = f
	}
	return f, err
}

func schedulerOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
}

// Bound must follow each binding that is written, with the pod as it was stored.
func (r *Round) Bound(key keyspace.ObjectKey, node string, stored []byte) {
	c, version := r.checker, r.tx.Version()
	if c.binder != r.check.Worker {
		c.binder, c.others = r.check.Worker, c.newest
	}
	c.newest = max(c.newest, version)
	if v := r.view; v != nil {
		// The record is at hand, which spares decoding the pod when its change comes by.
		v.place(key, r.admitted, node, v.digest(stored))
		v.podVersion, c.mark = version, r.tx.Mark()
	}
}
