package audit

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

const boundTwice kind = "bound twice"

var (
	specField     = protofield.In[corev1.Pod]("spec")
	phaseField    = protofield.In[corev1.Pod]("status.phase")
	nodeNameField = protofield.In[corev1.PodSpec]("nodeName")
)

type pod struct {
	// created is the version at which the pod began to wait, and arrived that
	// at which it took its room on node.
	created, arrived uint64
	// node is nil while the pod is unbound. firstNode is where a watch first sees it.
	node, firstNode *node
	firstBound      uint64
	// demand is set while the pod takes room on node.
	demand  *demand
	offered bool
}

func (r *replay) applyToPod(change journal.Change) error {
	spec := specField.Bytes(change.Object)
	if spec == nil {
		return errors.New("it is not a pod's protobuf")
	}
	p, known := r.pods[change.Key]
	if !known {
		p = &pod{}
		r.pods[change.Key] = p
	}
	isNew := !known || change.Op == journal.Created
	if isNew {
		p.leave()
		p.created, p.node = change.Version, nil
	}

	from, to := p.node, r.nodeOf(spec)
	if from != nil && from != to {
		r.add(boundTwice, "%s was on %s, and is %s at version %d", change.Key, from.name, whereabouts(to.nameOrEmpty()), change.Version)
		p.leave()
	}
	p.node = to
	if p.firstNode == nil && to != nil {
		p.firstNode, p.firstBound = to, change.Version
	}

	if to == nil || change.Op == journal.Deleted || finished(change.Object) {
		p.leave()
		return nil
	}
	if p.demand != nil {
		return nil
	}
	return r.arrive(p, change, !isNew && from == nil)
}

// arrive gives a pod its room. Unless it was scheduled, nobody answers for its being there.
func (r *replay) arrive(p *pod, change journal.Change, scheduled bool) (err error) {
	if p.demand, err = r.demands.of(specField.Bytes(change.Object)); err != nil {
		return err
	}
	p.arrived = change.Version
	if !scheduled {
		p.node.direct = append(p.node.direct, p)
	} else if r.judge(change.Key, p) {
		p.node.scheduled = append(p.node.scheduled, p)
	}
	p.node.used.add(p.demand.requests)
	return nil
}

// leave frees the pod's room, if it takes any.
func (p *pod) leave() {
	if p.demand != nil {
		p.node.release(p)
		p.demand = nil
	}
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
