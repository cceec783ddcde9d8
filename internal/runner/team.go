package runner

import (
	"context"

	"github.com/podstorm/podstorm/worker"
)

// teamSettings say how a cell's workers share the work. They travel to each as JSON.
type teamSettings struct{}

func (c *cellRun) teamSettings() teamSettings { return teamSettings{} }

func (teamSettings) apply(*worker.Options) {}

// countConflicts returns a function that records the bindings refused since.
func (c *cellRun) countConflicts(context.Context) (record func()) { return func() {} }
