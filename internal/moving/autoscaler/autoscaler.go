package autoscaler

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// autoscaler belongs to the goroutine of Run, but for standing and vigil.
type autoscaler struct {
	stage  *moving.Stage
	config *configv1.KubeSchedulerConfiguration
	every  time.Duration
	born   time.Time
	pools  []*pool
	// consolidation is nil if nodes are never removed.
	consolidation *consolidation

	orders   []order
	retiring []*retirement
	seats    []seat
	// grown is when nodes last joined, and changed when a round last found the cluster changed.
	grown, changed time.Duration

	notGrown notGrown
	kept     []result.KeptNodes
	standing atomic.Pointer[standing]
	vigil    moving.Vigil
}

// order is the nodes of one pool that boot together.
type order struct {
	pool           *pool
	nodes          []*corev1.Node
	decided, ready time.Duration
}

// standing is how a round left things.
type standing struct {
	// changes is the stage's count at the round's beginning.
	changes uint64
	// working says that another round is due even if nothing changes.
	working bool
	// watchful says that pods were passed over, so that any change may outdate the result.
	watchful bool
	// consolidating says that the round looked for nodes to remove, which none does before the storm.
	consolidating bool
}

// New returns nil unless a pool of the profile may grow.
func New(stage *moving.Stage, p *profile.Profile) moving.Controller {
	if p.Autoscaler == nil {
		return nil
	}
	a := &autoscaler{
		stage: stage, config: p.SchedulerConfig(stage.Point()), every: p.Autoscaler.Every.Duration,
		born: time.Now(), pools: newPools(p, stage.Point().Nodes, stage.Scaled),
	}
	if settings := p.Autoscaler.Consolidate; settings != nil {
		a.consolidation = newConsolidation(*settings, stage, a.pools)
	}
	a.standing.Store(&standing{working: true})
	a.vigil.Length = profile.RetryGrace + 2*a.every
	return a
}

// now is a clock of its own, since the stage's stands still before the storm.
func (a *autoscaler) now() time.Duration { return time.Since(a.born) }

func (a *autoscaler) Busy() bool {
	s := a.standing.Load()
	unseen := a.vigil.Lasts() && a.stage.Changes() != s.changes
	return s.working || unseen && (s.watchful || a.consolidation != nil || anyUnschedulable(a.stage.Snapshot()))
}

func anyUnschedulable(snapshot moving.Snapshot) bool {
	return slices.ContainsFunc(snapshot.Pods, whatif.IsUnschedulable)
}

func (a *autoscaler) Run(ctx context.Context) error {
	defer func() {
		for _, r := range a.retiring {
			r.end()
		}
	}()
	sizes := a.sizes()
	for _, p := range a.pools {
		p.record.Start = sizes[p.Name]
	}
	for nextRound := time.Duration(0); ctx.Err() == nil; {
		if err := a.joinBooted(ctx); err != nil {
			return fmt.Errorf("the autoscaler could not add nodes: %w", err)
		}
		if a.now() >= nextRound {
			if err := a.round(ctx); err != nil {
				return fmt.Errorf("the autoscaler failed: %w", err)
			}
			if nextRound = a.now() + a.every; a.standing.Load().working {
				a.vigil.Renew()
			}
		}
		wake := nextRound
		for _, o := range a.orders {
			wake = min(wake, o.ready)
		}
		_ = pause.For(ctx, wake-a.now()) // It fails only as the loop ends.
	}
	return nil
}

func (a *autoscaler) sizes() map[string]int {
	sizes := map[string]int{}
	for _, node := range a.stage.Snapshot().Nodes {
		sizes[a.stage.PoolOf(node)]++
	}
	return sizes
}

// boot orders the planned nodes.
func (a *autoscaler) boot(planned []newcomer) {
	now := a.now()
	for _, p := range a.pools {
		var nodes []*corev1.Node
		for _, n := range planned {
			if n.pool == p {
				nodes = append(nodes, n.node)
			}
		}
		if nodes != nil {
			a.orders = append(a.orders, order{p, nodes, now, now + p.Autoscale.Boot.Duration})
		}
	}
}

// joinBooted runs between rounds, so that a round sees each node either booting or with all its pods.
func (a *autoscaler) joinBooted(ctx context.Context) error {
	var booting []order
	for _, o := range a.orders {
		if o.ready > a.now() {
			booting = append(booting, o)
			continue
		}
		if err := a.stage.Join(ctx, o.nodes...); err != nil {
			return err
		}
		a.grown = a.now()
		o.pool.record.Added += len(o.nodes)
		h := result.Happening{Kind: "join", Label: fmt.Sprintf("grow pool %s by %d", o.pool.Name, len(o.nodes))}
		for _, node := range o.nodes {
			h.Nodes = append(h.Nodes, node.Name)
		}
		a.log(o.decided, h)
	}
	a.orders = booting
	return nil
}

func (a *autoscaler) log(began time.Duration, h result.Happening) {
	end := a.stage.Now()
	h.By, h.Start, h.End = "autoscaler", (end - (a.now() - began)).Seconds(), end.Seconds()
	a.stage.Log(h)
}

func (a *autoscaler) Record(m *result.Moving) {
	m.Autoscaling = &result.Autoscaling{NotGrown: a.notGrown, Kept: a.kept}
	sizes := a.sizes()
	for _, p := range a.pools {
		if p.mayGrow() {
			p.record.End = sizes[p.Name]
			m.Autoscaling.Pools = append(m.Autoscaling.Pools, p.record)
		}
	}
}
