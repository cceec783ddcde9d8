package kubelets

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// stepPod moves a pod on by at most one write, from the phase that is stored. So
// watchers see it Running, however short its life.
func (c *controller) stepPod(p *pod) ([]registry.Write, error) {
	f := c.fateOf(p)
	switch {
	case p.rejection != nil && !p.finished():
		return c.reject(p)
	case p.terminating():
		return c.stop(p, f)
	case p.holds == nil:
		return nil, nil
	case f.complaint != p.complaint:
		return c.complain(p, f.complaint)
	case p.inPhase(corev1.PodRunning):
		return c.run(p, f)
	}
	return c.start(p, f)
}

// reached says whether a moment has come, and otherwise books a step for it.
func (c *controller) reached(p *pod, moment time.Time) bool {
	if moment.After(c.now) {
		c.AddAt(p.key, moment)
		return false
	}
	return true
}

func (c *controller) update(p *pod, change func(report)) ([]registry.Write, error) {
	object, err := p.decode()
	if err != nil {
		return nil, err
	}
	change(c.reportOn(object))
	return []registry.Write{{Object: object}}, nil
}

func (c *controller) reject(p *pod) ([]registry.Write, error) {
	object, err := p.decode()
	if err != nil {
		return nil, err
	}
	c.reportOn(object).rejected(p.rejection)
	return append(c.event(object, *p.rejection), registry.Write{Object: object}), nil
}

// complain takes a step of its own, which no conflict over the pod can undo.
func (c *controller) complain(p *pod, complaint string) ([]registry.Write, error) {
	p.complaint = complaint
	c.Add(p.key)
	object, err := p.decode()
	if err != nil || complaint == "" {
		return nil, err
	}
	return c.event(object, warning{"InvalidAnnotation", complaint}), nil
}

func (c *controller) start(p *pod, f fate) ([]registry.Write, error) {
	if !p.node.up {
		return nil, nil
	}
	facts, err := p.node.facts()
	if err != nil {
		return nil, err
	}
	if f.alreadyRunning {
		p.startAt = c.now
	} else if p.startAt.IsZero() {
		p.startAt = c.pullImages(p).Add(f.start)
	}
	if !c.reached(p, p.startAt) {
		if p.acknowledged() {
			return nil, nil
		}
		return c.update(p, func(r report) { r.creating(facts.address) })
	}
	p.runningSince = c.now
	return c.update(p, func(r report) {
		if r.Spec.HostNetwork {
			r.running(facts.address, facts.address)
			return
		}
		if p.address == 0 {
			p.address = c.podIPs.take()
		}
		r.running(facts.address, dotted(p.address))
	})
}

func (c *controller) run(p *pod, f fate) ([]registry.Write, error) {
	if p.runningSince.IsZero() { // A client has set the phase.
		p.runningSince = c.now
	}
	ready, cutOff := p.readiness()
	switch up := p.node.up; {
	case up && f.ends && c.reached(p, p.runningSince.Add(f.life)):
		return c.update(p, func(r report) { r.ended(f.exitCode()) })
	case up && cutOff:
		return c.update(p, func(r report) { r.condition(corev1.PodReady, true, "") })
	case !up && ready:
		return c.update(p, func(r report) { r.condition(corev1.PodReady, false, nodeDown) })
	}
	return nil, nil
}

// stop needs no working node, so that a delete or a drain always ends.
func (c *controller) stop(p *pod, f fate) ([]registry.Write, error) {
	object, err := p.decode()
	if err != nil {
		return nil, err
	}
	var grace time.Duration
	if seconds := object.DeletionGracePeriodSeconds; seconds != nil {
		grace = time.Duration(*seconds) * time.Second
	}
	deadline := object.DeletionTimestamp.Time
	if p.deletedAt.IsZero() {
		// That is now, unless it was before a restart. The store has whole seconds.
		p.deletedAt = earlier(c.now, deadline.Add(time.Second-grace))
	}
	switch running := p.inPhase(corev1.PodRunning); {
	case p.finished() && grace == 0: // Only finalizers hold it.
		return nil, nil
	case p.finished():
	case running && !c.reached(p, earlier(p.deletedAt.Add(f.stop), deadline)):
		return nil, nil
	case running && !f.ends:
		c.reportOn(object).ended(exitDone)
	default:
		c.reportOn(object).ended(exitTerminated)
	}
	return []registry.Write{{Object: object, Remove: true}}, nil
}

func (f fate) exitCode() int32 {
	if f.fails {
		return exitError
	}
	return exitDone
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
