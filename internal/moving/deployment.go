package moving

import (
	"fmt"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// deployment keeps the books of one: what is available, and which pod makes good which loss.
type deployment struct {
	profile.Deployment
	group *group
	// scaling has steps take turns.
	scaling sync.Mutex

	// wanted is replicas, less those of a scale-up that have never been available.
	replicas, wanted, available int
	active                      map[*pod]struct{}
	losses                      []*loss
	// owed are the losses whose replacement is yet to be created, oldest first.
	owed    []*loss
	history series[result.Replicas]
}

// loss lasts from when a pod stops serving until another, or itself again, does. Times to come are never.
type loss struct {
	victim           *pod
	at, bound, ready time.Duration
	recovered        bool
}

func newDeployment(written profile.Deployment) *deployment {
	d := &deployment{Deployment: written, active: map[*pod]struct{}{}}
	d.group = &group{name: written.Name, template: written.Template, deployment: d}
	return d
}

// scale comes before the request, so that the pods which then go are known to be surplus.
func (d *deployment) scale(replicas int, now time.Duration) {
	d.replicas = replicas
	for len(d.owed) > 0 && len(d.active)+len(d.owed) > replicas {
		last := len(d.owed) - 1
		d.owed[last].recovered, d.owed = true, d.owed[:last]
	}
	d.note(now)
}

func (d *deployment) note(now time.Duration) {
	d.wanted = min(d.replicas, max(d.wanted, d.available))
	d.history.add(now, result.Replicas{Available: d.available, Wanted: d.wanted})
}

// follow takes a pod whose standing has changed. A new one was going before.
func (d *deployment) follow(p *pod, before standing, now time.Duration) {
	switch {
	case before.going && !p.going:
		if d.active[p] = struct{}{}; len(d.owed) > 0 {
			p.loss, d.owed = d.owed[0], d.owed[1:]
		}
	case !before.going && p.going:
		d.part(p, now)
	}
	d.review(p, now)
}

func (d *deployment) part(p *pod, now time.Duration) {
	delete(d.active, p)
	switch surplus := len(d.active)+len(d.owed) >= d.replicas; {
	case surplus && p.loss != nil:
		p.loss.recovered = true
	case !surplus && (p.loss != nil || p.node != nil):
		d.lose(p, now)
		d.owed = append(d.owed, p.loss)
	}
	p.loss = nil
}

// lose keeps the first loss running if p was a replacement that never became available.
func (d *deployment) lose(p *pod, now time.Duration) {
	if p.loss == nil {
		p.loss = &loss{victim: p, at: now, ready: never}
		d.losses = append(d.losses, p.loss)
	}
	p.loss.bound = never
}

// review follows any change to the pod or its node.
func (d *deployment) review(p *pod, now time.Duration) {
	if available := p.ready && !p.going && !p.cutOff(); available != p.available {
		d.available += oneIf(available) - oneIf(p.available)
		p.available = available
		d.note(now)
	}
	switch l := p.loss; {
	case p.going:
	case p.cutOff():
		d.lose(p, now)
	case l == nil || p.node == nil:
	case l.victim == p:
		if p.available {
			l.recovered, p.loss = true, nil
		}
	default:
		if l.bound = min(l.bound, now); p.available {
			l.ready, p.loss = now, nil
		}
	}
}

// unrest says what is under way. A pod that outlasts patience on a failed node is there to stay.
func (d *deployment) unrest(patience time.Duration) string {
	if len(d.active) != d.replicas {
		return fmt.Sprintf("the deployment %s had %d of its %d pods", d.Name, len(d.active), d.replicas)
	}
	for p := range d.active {
		switch {
		case p.node == nil && (!p.attempted || p.nominated):
			return fmt.Sprintf("a pod of the deployment %s waited for the scheduler", d.Name)
		case p.node == nil, p.available:
		case !p.node.down():
			return fmt.Sprintf("a pod of the deployment %s was bound and not ready", d.Name)
		case p.node.removed, p.overdue(), p.tolerates != defaultToleration && p.tolerates < patience:
			return fmt.Sprintf("a pod of the deployment %s was yet to leave a lost node", d.Name)
		}
	}
	return ""
}
