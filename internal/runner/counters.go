package runner

import (
	"cmp"
	"context"

	"github.com/podstorm/podstorm/internal/counters"
	"github.com/podstorm/podstorm/internal/kubeconfig"
)

// countOnServer returns a function that records the bindings refused since, and the work done.
func (c *cellRun) countOnServer(ctx context.Context) (record func()) {
	if c.Server != nil && !c.Server.ChecksBindings() {
		return func() {}
	}
	before, beforeErr := c.readCounters(ctx)
	return func() {
		after, afterErr := c.readCounters(ctx)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			c.cell.Warnings = append(c.cell.Warnings, "the number of conflicts is unknown: "+err.Error())
			return
		}
		c.cell.SetConflicts(after.RefusalsSince(before))
		// An existing server's counters would include the work of its other clients.
		if c.Server == nil {
			c.cell.Counters, c.strain().Server = after.WorkSince(before)
		}
	}
}

func (c *cellRun) readCounters(ctx context.Context) (counters.Reading, error) {
	access, err := kubeconfig.Load(c.topology.kubeconfig(), "")
	if err != nil {
		return nil, err
	}
	return counters.Read(ctx, access.REST)
}
