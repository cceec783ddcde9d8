package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/autoscaler"
	"github.com/podstorm/podstorm/internal/moving/descheduler"
	"github.com/podstorm/podstorm/internal/profile"
)

// checkMoving keeps steps and controllers off a cluster that is not the run's own.
func (o Options) checkMoving() error {
	if o.Server == nil || !o.Profile.Moves() {
		return nil
	}
	return fmt.Errorf("the profile %s has deployments, prepare, steps or a controller, which would change an existing API server's cluster: "+
		"leave out --kubeconfig, or remove those sections", o.Profile.Name)
}

// startMoving returns when all that comes before the storm is done. finish must follow, even with an error, and may be called again.
func (c *cellRun) startMoving(ctx context.Context) (settle func(context.Context) error, finish func(), err error) {
	if !c.Profile.Moves() {
		return c.settle, func() {}, nil
	}
	c.display.Phase("preparing")
	access, err := kubeconfig.Load(c.topology.kubeconfig(), "")
	if err != nil {
		return nil, func() {}, err
	}
	c.stage, err = moving.New(moving.Options{
		Profile: c.Profile, Point: c.cell.Point, Storm: c.scenario.Storm,
		API: access.REST, Clock: c.ledger, Outage: c.longestOutage(), Fail: c.topology.lost,
	})
	if err != nil {
		return nil, func() {}, err
	}
	if c.Profile.Autoscaler != nil {
		c.ledger.ExpectBoots()
	}
	settle = func(ctx context.Context) error { return c.stage.Settle(ctx, c.settle) }
	finish = sync.OnceFunc(func() { c.cell.Moving = c.stage.Close() })
	return settle, finish, c.stage.Start(ctx, autoscaler.New(c.stage, c.Profile), descheduler.New(c.stage, c.Profile))
}

// otherPods counts those that were bound beside the measured ones.
func (c *cellRun) otherPods() int {
	if c.cell.Moving == nil {
		return 0
	}
	return c.cell.Moving.OtherPods
}

// strandedPods counts the storm's pods that are bound to a failed node and never started.
func (c *cellRun) strandedPods() int {
	if c.stage == nil {
		return 0
	}
	return c.stage.Stranded()
}

// addMoves tells the audit of the pods that steps and Deployments brought, and that nodes did not stand still.
func (c *cellRun) addMoves(evidence *audit.Evidence) {
	if c.stage == nil {
		return
	}
	placed := evidence.Placed
	evidence.Placed = func(namespace, name string) bool { return placed(namespace, name) || c.stage.Made(namespace, name) }
	evidence.Deployed = func(namespace, name string) bool {
		return slices.ContainsFunc(c.Profile.Deployments, func(d profile.Deployment) bool {
			return d.Name == name && c.Profile.Templates[d.Template].Namespace == namespace
		})
	}
	evidence.NodeLag = audit.NodeLag{Longest: 2 * time.Second, After: c.stage.StillUntil()}
	if len(c.Profile.Faults) > 0 {
		// client-go waits up to a minute before it opens a broken watch again.
		evidence.NodeLag.Longest += c.longestOutage() + time.Minute
	}
}
