package audit

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

const boundTwice kind = "bound twice"

var (
	specField        = protofield.In[corev1.Pod]("spec")
	phaseField       = protofield.In[corev1.Pod]("status.phase")
	deletionField    = protofield.In[corev1.Pod]("metadata.deletionTimestamp")
	annotationsField = protofield.In[corev1.Pod]("metadata.annotations")
	nodeNameField    = protofield.In[corev1.PodSpec]("nodeName")
)

type pod struct {
	key keyspace.ObjectKey
	// These are the versions at which the pod began to wait, took its room on
	// node, began to terminate, and finished or was deleted. All but the first may be never.
	created, arrived, terminating, left uint64
	// heard is created, or earlier if nodes had changed just before.
	heard uint64
	// node is nil while the pod is unbound. firstNode is where a watch first sees it.
	node, firstNode *node
	firstBound      uint64

	demand   *demand
	identity *identity
	// claims are those that the spec names, and then those of its ephemeral volumes.
	claims []*claim

	// direct says that the pod skipped the scheduler: nobody answers for where it is.
	direct bool
	// checked says that the server judged its binding at the commit, and so assumed no pending pod anywhere.
	checked bool
	// retolerated says that it gained tolerations while it was pending.
	retolerated bool
	// replica says that it is of one of the profile's Deployments.
	replica                     bool
	offered, accused, preempted bool
}

// window is when the pod's binding was decided. Every rule takes its leniency
// from here: that of a checked binding holds no other change.
func (p *pod) window() window {
	if p.checked {
		return window{p.arrived - 1, p.arrived}
	}
	return window{p.heard, p.arrived}
}

func (p *pod) takesRoom() bool { return p.arrived != never && p.left == never }

// obeys says whether the pod goes only where the filter lets it.
func (p *pod) obeys(f filter) bool { return !p.direct && p.demand.unchecked.enforces(f) }

// meets says whether p, at its arrival, and the earlier pod were certainly weighed
// against each other by the filter. Whichever was decided last knew of the other.
func (p *pod) meets(earlier *pod, f filter) bool {
	return earlier.left > p.arrived && (earlier.arrived <= p.window().from || earlier.obeys(f))
}

func (r *replay) applyToPod(change journal.Change) error {
	spec := specField.Bytes(change.Object)
	if spec == nil {
		return errors.New("it is not a pod's protobuf")
	}
	p, to := r.pods[change.Key], r.nodeOf(spec)
	if p == nil || change.Op == journal.Created {
		p = r.newPod(change, to != nil)
	}
	if p.node != nil && p.node != to {
		r.add(boundTwice, "%s was on %s, and is %s at version %d", change.Key, p.node.name, whereabouts(to.nameOrEmpty()), change.Version)
		p = r.newPod(change, true)
	}
	if p.arrived == never {
		if err := r.readSpec(p, spec); err != nil {
			return err
		}
	}
	p.identity = r.identities.after(p.identity, change)
	if p.node = to; p.firstNode == nil && to != nil {
		p.firstNode, p.firstBound = to, change.Version
	}
	if deletionField.Bytes(change.Object) != nil {
		p.terminating = min(p.terminating, change.Version)
	}
	r.notePreemption(p, change)

	switch {
	case change.Op == journal.Deleted || finished(change.Object):
		p.leave(change.Version)
	case to != nil && p.arrived == never && p.left == never:
		if r.heedsMarks && !p.direct {
			_, p.checked = annotationsField.Lookup(change.Object, apiext.CheckedAnnotation)
		}
		r.arrive(p, change.Version)
	}
	return nil
}

// newPod begins a life under the change's key. In a broken history it ends another.
func (r *replay) newPod(change journal.Change, direct bool) *pod {
	p := &pod{key: change.Key, created: change.Version, arrived: never, terminating: never, left: never, direct: direct}
	p.heard, p.replica = r.news.heardBy(change), r.lineage.isReplica(change)
	if old := r.pods[change.Key]; old != nil {
		old.leave(change.Version)
		p.firstNode, p.firstBound = old.firstNode, old.firstBound
	}
	r.pods[change.Key] = p
	r.podsByAge = append(r.podsByAge, p)
	return p
}

func (r *replay) readSpec(p *pod, spec []byte) error {
	d, err := r.demands.of(spec)
	if err != nil {
		return err
	}
	if p.demand == nil {
		p.claims = r.storage.claimsOf(p.key, d)
	} else if len(d.tolerations) != len(p.demand.tolerations) {
		p.retolerated = true
	}
	p.demand = d
	return nil
}

// arrive gives a pod its room.
func (r *replay) arrive(p *pod, version uint64) {
	p.arrived = version
	if p.direct {
		p.node.direct = append(p.node.direct, p)
	} else if r.judge(p) {
		p.node.scheduled = append(p.node.scheduled, p)
	}
	p.node.used.add(p.demand.requests)
	for _, c := range p.namedClaims() {
		c.users = append(c.users, p)
	}
}

// leave frees the pod's room, if it takes any.
func (p *pod) leave(version uint64) {
	if p.takesRoom() {
		p.node.release(p)
	}
	p.left = min(p.left, version)
}

func (r *replay) nodeOf(spec []byte) *node {
	if name := nodeNameField.Bytes(spec); len(name) > 0 {
		return r.node(string(name))
	}
	return nil
}

func finished(object []byte) bool {
	phase := corev1.PodPhase(phaseField.Bytes(object))
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
