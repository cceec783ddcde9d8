package runner

import (
	"github.com/podstorm/podstorm/internal/answers/bottleneck"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/usage"
)

// strain is where the figures gather that nameBottleneck judges.
func (c *cellRun) strain() *result.Strain {
	if c.cell.Bottleneck == nil {
		c.cell.Bottleneck = &result.Bottleneck{}
	}
	return &c.cell.Bottleneck.Figures
}

// recordCycles takes kube-scheduler's totals from around the measured pods.
func (c *cellRun) recordCycles(before, after kubescheduler.Totals) {
	cycles := &result.Timed{Count: int64(after.Cycle.Count - before.Cycle.Count), Seconds: after.Cycle.Seconds - before.Cycle.Seconds}
	c.strain().Cycles = cycles
	// The figure is of the attempts that placed a pod, and the scheduler's count does not set failed ones apart.
	pods := c.scenario.Storm.Len() - c.scenario.Storm.Warmup()
	eachAtOnce := cycles.Count == int64(pods) && c.ledger.Tally().Unschedulable == 0
	if known := after.Filtered > before.Filtered && (before.Filtered > 0 || before.Cycle.Count == 0); known && eachAtOnce {
		c.cell.NodesExamined = new((after.Filtered - before.Filtered) / float64(pods))
	}
}

func (c *cellRun) recordCores(used usage.Report) {
	s := c.strain()
	s.MachineBusy, s.OthersBusy, s.CoreWaitSeconds = used.BusyShare, used.OthersShare, used.CoreWaitSeconds
}

// nameBottleneck comes when the cell has all its figures.
func (c *cellRun) nameBottleneck() {
	s := c.strain()
	s.ExistingServer = c.Server != nil
	if c.cell.Rate == sweep.Max {
		s.Backlog = c.scenario.Storm.Backlog()
	}
	if c.cell.ClientQPS > 0 {
		_, burst := kubescheduler.Limits(c.Profile.SchedulerConfig(c.cell.Point))
		s.SpareBurst = max(0, burst-c.scenario.Storm.Warmup())
	}
	c.cell.Bottleneck = new(bottleneck.Judge(c.cell, *s))
}
