package runner

import "context"

// startFaults begins the profile's faults. finish returns once none is in effect.
func (c *cellRun) startFaults(context.Context) (finish func() error) {
	return func() error { return nil }
}

// recordFaults comes after the ledger has filled the cell.
func (c *cellRun) recordFaults() {}
