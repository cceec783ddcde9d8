package runner

import (
	"context"
	"fmt"
)

// hold serves the audited cluster again until ctx ends, so that nothing done to it can touch the result.
func (c *cellRun) hold(outer context.Context, dir string) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	c.topology.onLoss(abort)
	err := c.cluster.(*ownCluster).startAPI(ctx)
	if err == nil {
		// kubectl describe has little to say without events.
		err = c.startScheduler(ctx, true)
	}
	if err == nil {
		c.Hold(dir, c.topology.kubeconfig())
		<-ctx.Done()
		if outer.Err() != nil {
			return nil
		}
	}
	return fmt.Errorf("hold the cluster: %w", causeOr(ctx, err))
}
