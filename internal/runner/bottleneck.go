package runner

import "context"

// countWork returns a function that records the counters of the work done since.
func (c *cellRun) countWork(context.Context) (record func()) { return func() {} }

// nameBottleneck comes when the cell has all its figures.
func (c *cellRun) nameBottleneck() {}
