package autoscaler

import (
	"context"
	"slices"
	"time"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/result"
)

// retirement is a node on its way out. One round cordons it, and the next starts its drain. It is
// removed only once every evicted pod has a successor on a node, so that no removal calls for a new node.
type retirement struct {
	*idleNode
	began   time.Duration
	release func()
	// owners are those of all the pods that were seen on it.
	owners map[whatif.Owner]bool
	drain  *drain
}

// drain runs beside the rounds. Its outcome may be read once done is closed.
type drain struct {
	cancel  context.CancelFunc
	done    chan struct{}
	outcome moving.Drained
	err     error
}

func (d *drain) hasEnded() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

// stop waits for the drain to end, if there is one, and says how many pods it evicted.
func (d *drain) stop() (evicted int) {
	if d == nil {
		return 0
	}
	d.cancel()
	<-d.done
	return d.outcome.Evicted
}

func (a *autoscaler) beginRetirement(ctx context.Context, n *idleNode) error {
	release, free := a.stage.Claim(n.name)
	if !free {
		return nil
	}
	a.retiring = append(a.retiring, &retirement{idleNode: n, began: a.now(), release: release, owners: map[whatif.Owner]bool{}})
	return a.stage.Cordon(ctx, n.name)
}

// advanceRetirements takes each a step further, and forgets those that have ended.
func (a *autoscaler) advanceRetirements(ctx context.Context, g *growth, whole map[whatif.Owner]bool) error {
	for _, r := range slices.Clone(a.retiring) {
		ended, err := a.advance(ctx, r, g, whole)
		if err != nil {
			return err
		}
		if ended {
			r.end()
			a.retiring = slices.DeleteFunc(a.retiring, func(other *retirement) bool { return other == r })
		}
	}
	return nil
}

func (r *retirement) end() {
	r.drain.stop()
	r.release()
}

func (a *autoscaler) advance(ctx context.Context, r *retirement, g *growth, whole map[whatif.Owner]bool) (ended bool, err error) {
	id, exists := g.world.Lookup(r.name)
	if !exists {
		return true, nil
	}
	pods := a.consolidation.movers(g.world, id)
	for _, pod := range pods {
		r.owners[whatif.OwnerOf(pod.Object)] = true
	}
	drained := r.drain != nil && r.drain.hasEnded()
	switch {
	case drained && r.drain.err != nil:
		return false, r.drain.err
	case g.recalled[r.name]:
		return true, a.keep(ctx, r, "waiting pods need it")
	case slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return !a.stage.Replaceable(pod.Object) }):
		return true, a.keep(ctx, r, "it got a pod that nothing would replace")
	case r.drain == nil:
		r.drain = a.startDrain(ctx, r.name)
	case drained && r.drain.outcome.Empty && len(pods) == 0 && r.allReplaced(whole):
		return true, a.remove(ctx, r)
	case drained && a.now()-r.began > a.consolidation.Timeout.Duration:
		return true, a.keep(ctx, r, "its pods did not move in time")
	}
	return false, nil
}

func (r *retirement) allReplaced(whole map[whatif.Owner]bool) bool {
	for owner := range r.owners {
		if !whole[owner] {
			return false
		}
	}
	return true
}

func (a *autoscaler) startDrain(ctx context.Context, node string) *drain {
	ctx, cancel := context.WithCancel(ctx)
	d := &drain{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		d.outcome, d.err = a.stage.Drain(ctx, node, a.consolidation.Timeout.Duration)
	}()
	return d
}

func (a *autoscaler) remove(ctx context.Context, r *retirement) error {
	if err := a.stage.Remove(ctx, r.name); err != nil {
		return err
	}
	r.pool.record.Removed++
	a.log(r.began, result.Happening{Kind: "remove", Label: "remove an under-used node of pool " + r.pool.Name, Nodes: []string{r.name}, Pods: r.drain.stop()})
	return nil
}

func (a *autoscaler) keep(ctx context.Context, r *retirement, why string) error {
	evicted := r.drain.stop()
	a.consolidation.failed[r.name] = r.drain != nil
	a.log(r.began, result.Happening{Kind: "drain", Label: "keep a node of pool " + r.pool.Name + " after all: " + why, Nodes: []string{r.name}, Pods: evicted})
	return a.stage.Uncordon(ctx, r.name)
}
