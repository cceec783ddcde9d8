package autoscaler

import (
	"context"
	"slices"

	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// round looks at the cluster once, and acts on what it finds.
func (a *autoscaler) round(ctx context.Context) error {
	before, next := a.standing.Load(), &standing{changes: a.stage.Changes(), consolidating: a.consolidation != nil && a.stage.Now() >= 0}
	changed := next.changes != before.changes || next.consolidating != before.consolidating
	if changed {
		a.changed = a.now()
	} else if !before.working {
		return nil
	}
	snapshot := a.stage.Snapshot()
	if !next.consolidating && !anyUnschedulable(snapshot) {
		a.notGrown.update(nil)
		next.working = len(a.orders) > 0
		a.standing.Store(next)
		return nil
	}

	w, err := whatif.New(a.config, snapshot)
	if err != nil {
		return err
	}
	if next.consolidating {
		a.consolidation.survey(w, a.now())
	}
	g := planGrowth(ctx, w, a.stage, a.pools, a.outlook())
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	a.boot(g.added)
	a.seats = g.seats()
	passedOver := g.passedOver()
	next.working = len(a.orders) > 0 || len(a.seats) > 0 && a.now()-a.changed < profile.RetryGrace
	if !next.working {
		g.addUnbound(&passedOver)
	}
	a.notGrown.update(passedOver)
	next.watchful = len(passedOver) > 0

	if next.consolidating {
		more, err := a.consolidate(ctx, g, whatif.Whole(snapshot))
		if err != nil {
			return err
		}
		// A budget's status follows its pods a moment later, and that counts as no change.
		budgetMayLag := changed && slices.ContainsFunc(a.kept, func(k result.KeptNodes) bool { return k.Cause == result.OverBudget })
		next.working = next.working || more || budgetMayLag
	}
	a.standing.Store(next)
	return nil
}

func (a *autoscaler) outlook() outlook {
	o := outlook{seats: a.seats}
	for _, order := range a.orders {
		for _, node := range order.nodes {
			o.booting = append(o.booting, newcomer{order.pool, node})
		}
	}
	for _, r := range a.retiring {
		o.retiring = append(o.retiring, r.name)
	}
	return o
}

// consolidate sees one batch of nodes out before it chooses the next, and chooses none while others boot.
func (a *autoscaler) consolidate(ctx context.Context, g *growth, whole map[whatif.Owner]bool) (more bool, err error) {
	if a.kept = nil; len(a.retiring) > 0 || len(a.orders) > 0 {
		return true, a.advanceRetirements(ctx, g, whole)
	}
	ripe := a.consolidation.ripe(a.grown, a.now())
	var chosen []*idleNode
	if len(ripe) > 0 {
		chosen, a.kept = a.consolidation.choose(g.world, whole, ripe)
	}
	for _, n := range chosen {
		if err := a.beginRetirement(ctx, n); err != nil {
			return false, err
		}
	}
	return len(chosen) > 0 || len(ripe) < len(a.consolidation.idle), nil
}
