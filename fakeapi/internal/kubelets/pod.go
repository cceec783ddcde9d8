package kubelets

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// pod is a bound one. With neither holds nor rejection, it waits for its node.
type pod struct {
	key    keyspace.ObjectKey
	node   *node
	stored []byte
	// arrival is the version at which it was first seen bound.
	arrival uint64

	// holds is set from admission until the store shows the pod finished or gone.
	// A scheduler learns of that no sooner, so it never finds room that is missing here.
	holds     *demand
	rejection *warning
	address   uint32
	// complaint is the latest about its annotations.
	complaint string

	startAt, runningSince, deletedAt time.Time
}

var (
	podStart = protofield.In[corev1.Pod]("status.startTime")
)

func (p *pod) inPhase(phase corev1.PodPhase) bool {
	return string(protofield.PodPhase.Bytes(p.stored)) == string(phase)
}

func (p *pod) finished() bool    { return p.inPhase(corev1.PodSucceeded) || p.inPhase(corev1.PodFailed) }
func (p *pod) terminating() bool { return protofield.Deletion.Bytes(p.stored) != nil }

// acknowledged says that the store shows a kubelet's acceptance.
func (p *pod) acknowledged() bool {
	return podStart.Bytes(p.stored) != nil || p.inPhase(corev1.PodRunning)
}

func (p *pod) decode() (*corev1.Pod, error) { return reconcile.Decode[corev1.Pod](p.stored) }

func (c *controller) podChanged(change reconcile.Change) error {
	p := c.pods[change.Key]
	if p == nil {
		nodeName := protofield.PodNode.Bytes(change.After)
		if len(nodeName) == 0 {
			return nil
		}
		p = &pod{key: change.Key, node: c.nodeAt(keyspace.Key("nodes", "", string(nodeName))), arrival: versionOf(change.After)}
		c.pods[p.key], p.node.pods = p, append(p.node.pods, p)
	}
	if p.stored = change.After; p.stored == nil || p.finished() && !p.terminating() {
		c.forget(p)
		return nil
	}
	return c.consider(p)
}

// consider gives a pod its room or takes it back, and books it a step.
func (c *controller) consider(p *pod) error {
	c.Add(p.key)
	switch {
	case p.finished():
		c.release(p)
	case p.holds != nil || p.rejection != nil:
	case p.acknowledged():
		return c.resume(p)
	case p.node.up && !p.terminating():
		return c.admit(p)
	}
	return nil
}

func (c *controller) admit(p *pod) error {
	object, err := p.decode()
	if err != nil {
		return err
	}
	d := demandOf(object)
	if !c.fateOf(p).alreadyRunning {
		p.rejection, err = p.node.judge(object, d)
	}
	if p.rejection == nil {
		p.hold(d)
	}
	return err
}

// resume takes over a pod that was admitted before a restart.
func (c *controller) resume(p *pod) error {
	object, err := p.decode()
	if err != nil {
		return err
	}
	p.hold(demandOf(object))
	p.complaint = c.fateOf(p).complaint
	if !object.Spec.HostNetwork {
		p.address = c.podIPs.keep(object.Status.PodIP)
	}
	if statuses := object.Status.ContainerStatuses; len(statuses) > 0 && statuses[0].State.Running != nil {
		p.runningSince = statuses[0].State.Running.StartedAt.Time
	}
	return nil
}

func (p *pod) hold(d *demand) {
	p.holds = d
	p.node.used.add(d.requests, +1)
}

func (c *controller) release(p *pod) {
	if p.holds != nil {
		p.node.used.add(p.holds.requests, -1)
	}
	c.podIPs.free(p.address)
	p.holds, p.address = nil, 0
}

func (c *controller) forget(p *pod) {
	c.release(p)
	delete(c.pods, p.key)
	i := slices.Index(p.node.pods, p)
	p.node.pods = slices.Delete(p.node.pods, i, i+1)
	c.forgetIfUnused(p.node)
}
