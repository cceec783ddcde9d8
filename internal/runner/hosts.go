package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/fsync"
	"github.com/podstorm/podstorm/internal/machine"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/usage"
)

const (
	// mostForOthers leaves room for the kernel's own work on the cell's disk and sockets.
	mostForOthers = 0.25
	// mostThrottled is the share of periods past which a quota shapes the figures.
	mostThrottled = 0.05
	// metersVariable is how docker-compose.yml names the meters of etcd and NATS: HOST:PORT, separated by commas.
	metersVariable = "PODSTORM_METERS"
)

// employ notes an agent that has a part in the cell. It comes before the storm.
func (t *topology) employ(r *agent.Remote) {
	if !slices.Contains(t.agents, r) {
		t.agents = append(t.agents, r)
	}
}

// onEach returns each agent's error, or nil in its place.
func onEach(agents []*agent.Remote, do func(int, *agent.Remote) error) []error {
	problems := make([]error, len(agents))
	var all sync.WaitGroup
	for i, r := range agents {
		all.Go(func() { problems[i] = do(i, r) })
	}
	all.Wait()
	return problems
}

// measureHosts begins the span over which CPU time and etcd's fsyncs count.
func (c *cellRun) measureHosts(ctx context.Context) (stop func()) {
	syncs := func() *result.EtcdSync { return nil }
	recordServices := func() {}
	if own, ok := c.cluster.(*ownCluster); ok {
		// Neither fakeapi nor the audit reads this key of the cell's.
		syncs = fsync.Time(ctx, own.services.Etcd, own.etcd, string(own.prefix)+"probe")
		recordServices = c.meterServices(ctx)
	}
	t := c.topology
	// An agent that fails these is lost, which recordUsage tells.
	_ = onEach(t.agents, func(_ int, r *agent.Remote) error { return r.StartCPU() })
	t.monitor.StartCPU()
	return func() {
		t.monitor.StopCPU()
		_ = onEach(t.agents, func(_ int, r *agent.Remote) error { return r.StopCPU() })
		recordServices()
		c.cell.EtcdSync = syncs()
	}
}

// meterServices returns a function that records what etcd and NATS have used since.
func (c *cellRun) meterServices(ctx context.Context) (record func()) {
	meters := strings.FieldsFunc(os.Getenv(metersVariable), func(r rune) bool { return r == ',' })
	before := readMeters(ctx, meters)
	return func() {
		for i, after := range readMeters(context.WithoutCancel(ctx), meters) {
			name, _, _ := strings.Cut(meters[i], ":")
			service, known := after.Since(before[i])
			if !known {
				c.cell.Warnings = append(c.cell.Warnings, fmt.Sprintf("the CPU time and throttling of %s are unknown: it restarted, or did not answer at %s", name, meters[i]))
				continue
			}
			service.Name = name
			c.cell.Services = append(c.cell.Services, service)
			c.warnOfThrottling(name, service.Throttling)
		}
	}
}

// readMeters leaves the reading of one that does not answer at zero.
func readMeters(ctx context.Context, meters []string) []usage.Reading {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	readings := make([]usage.Reading, len(meters))
	var all sync.WaitGroup
	for i, address := range meters {
		all.Go(func() { readings[i], _ = usage.ReadMeter(ctx, address) })
	}
	all.Wait()
	return readings
}

func (c *cellRun) recordUsage() {
	total, agents := c.topology.monitor.Close(), c.topology.agents
	c.cell.Throttling = total.Throttling
	c.warnOfThrottling("the coordinator", total.Throttling)
	// Beside agents on this machine, there is no telling what else ran.
	if total.OthersShare > mostForOthers && !slices.ContainsFunc(agents, func(r *agent.Remote) bool { return clockOf(r) == "" }) {
		advice := "run on a quiet one for figures to compare"
		if c.Server != nil {
			advice = "that includes the API server, if it runs here"
		}
		total.Gaps = append(total.Gaps, fmt.Sprintf("other work took over %.0f%% of the machine's CPU during the storm: %s", 100*mostForOthers, advice))
	}

	reports := make([]usage.Report, len(agents))
	problems := onEach(agents, func(i int, r *agent.Remote) (err error) {
		reports[i], err = r.Usage()
		return err
	})
	for i, report := range reports {
		// The loss may be what ended the storm.
		if err := problems[i]; err != nil && !slices.Contains(c.cell.InvalidBecause, err.Error()) {
			c.invalidate("%v", err)
		}
		record := result.Agent{Name: agents[i].Name, Machine: agents[i].Machine, Throttling: report.Throttling}
		for _, role := range report.Roles {
			record.Role = &role
			total.Add(role)
		}
		for role, seconds := range report.CoreWaitSeconds {
			total.AddCoreWait(role, seconds)
		}
		total.PeakMemoryBytes += report.PeakMemoryBytes
		total.Gaps = append(total.Gaps, report.Gaps...)
		c.cell.Agents = append(c.cell.Agents, record)
		c.warnOfThrottling(agents[i].String(), report.Throttling)
	}
	c.recordCores(total)
	c.cell.Roles, c.cell.PeakMemoryBytes, c.cell.MemoryMeasure = total.Roles, total.PeakMemoryBytes, total.Measure
	c.cell.Warnings = append(c.cell.Warnings, total.Gaps...)
}

func (c *cellRun) warnOfThrottling(who string, t *result.Throttling) {
	if t.Share() > mostThrottled {
		c.cell.Warnings = append(c.cell.Warnings, fmt.Sprintf("%s ran out of its CPU quota in over %.0f%% of the periods, so the quota shapes these figures: raise its CPU limit", who, 100*mostThrottled))
	}
}

// clockOf names an agent's wall clock, and is empty for this host's.
func clockOf(r *agent.Remote) string {
	switch r.Boot {
	case "":
		return r.ID
	case machine.Boot():
		return ""
	}
	return r.Boot
}

// stampClocks can go by role: all stamps of a scheduler on one pod are from one worker.
func (c *cellRun) stampClocks() (clocks measure.Clocks) {
	for _, r := range c.topology.agents {
		switch r.Role {
		case agent.FakeAPI:
			clocks.API = clockOf(r)
		case agent.Scheduler:
			if clocks.Scheduler = clockOf(r); clocks.Scheduler != clockOf(c.crew[agent.Scheduler][0]) {
				clocks.Scheduler = "several"
				return clocks
			}
		}
	}
	return clocks
}
