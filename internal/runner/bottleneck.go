package runner

import (
	"context"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/bottleneck"
	"github.com/podstorm/podstorm/internal/apiext"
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

// countWork returns a function that records the counters of the work done since.
// An existing server's counters would include the work of its other clients.
func (c *cellRun) countWork(ctx context.Context) (record func()) {
	if c.Server != nil {
		return func() {}
	}
	before := c.readSamples(ctx)
	return func() {
		if after := c.readSamples(ctx); before != nil && after != nil && after[apiext.StartMetric] == before[apiext.StartMetric] {
			c.cell.Counters, c.strain().Server = after.since(before)
		}
	}
}

// samples are the values of fakeapi's metrics, by series.
type samples map[string]float64

// readSamples returns nil if fakeapi does not answer, of which countConflicts warns, or lacks the counters.
func (c *cellRun) readSamples(ctx context.Context) samples {
	text, err := c.askServer(ctx, apiext.MetricsPath)
	if err != nil {
		return nil
	}
	s := samples{}
	for line := range strings.Lines(string(text)) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			s[series] = number
		}
	}
	if _, has := s[apiext.ClientRequestsMetric]; !has {
		return nil
	}
	return s
}

func (s samples) since(before samples) (*result.Counters, *result.ServerStrain) {
	added := func(series string) float64 { return s[series] - before[series] }
	count := func(series string) int64 { return int64(added(series)) }
	timed := func(name string) result.Timed {
		return result.Timed{Count: count(name + "_count"), Seconds: added(name + "_sum"), Squares: added(name + apiext.SquaresSuffix)}
	}
	server := &result.ServerStrain{
		Intake: timed(apiext.IntakeMetric), IntakeObjects: count(apiext.IntakeSizeMetric + "_sum"),
		Binds: timed(apiext.BindRequestMetric), Throttled: count(apiext.ClientThrottledMetric),
		Transactions: timed(apiext.TransactionMetric), Commits: timed(apiext.CommitMetric),
	}
	requests := count(apiext.ClientRequestsMetric)
	return &result.Counters{
		APIRequests:      &requests,
		APIItems:         new(requests - count(apiext.BatchMetric+"_count") + count(apiext.BatchMetric+"_sum")),
		EtcdWrites:       new(count(apiext.WrittenMetric)),
		EtcdBytes:        new(count(apiext.WrittenBytesMetric)),
		EtcdTransactions: new(server.Transactions.Count),
	}, server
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
