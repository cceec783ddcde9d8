package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/worker"
)

// findBinaries records the run's schedulers, so that a missing one is named before anything starts.
func (s *sweepRun) findBinaries(ctx context.Context, run *result.Run) error {
	var problems []error
	programs := s.Profile.Programs()
	s.binaries = map[string]kubescheduler.Binary{}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		binary, err := s.findBinary(ctx, programs[name])
		if s.binaries[name] = binary; err != nil {
			problems = append(problems, err)
			continue
		}
		run.Binaries = append(run.Binaries, result.Binary{Scheduler: name, Version: binary.Version, SHA256: binary.SHA256})
		if !binary.Tested() {
			run.Warnings = append(run.Warnings, fmt.Sprintf("%s is %s, and only %s is tested", name, binary.Version, kubescheduler.TestedRelease))
		}
	}
	for _, name := range s.Profile.Sweep.Schedulers {
		if words := s.Profile.Scheduler.Commands[name]; words != nil {
			path, err := exec.LookPath(words[0])
			if err != nil {
				problems = append(problems, fmt.Errorf("scheduler.commands.%s: %w: give each argument as an item of the list, after the program", name, err))
				continue
			}
			sum, _ := kubescheduler.Checksum(path) // A program may be executable and unreadable.
			run.Commands = append(run.Commands, result.Binary{Scheduler: name, SHA256: sum})
		}
	}
	if len(programs) > 0 && slices.Contains(s.Profile.Sweep.Schedulers, sweep.Schedworker) && !s.Profile.Scheduler.Events {
		run.Warnings = append(run.Warnings, "kube-scheduler always writes events, and schedworker here does not: add --events for like work")
	}
	return cli.WithCode(cli.BadInput, errors.Join(problems...))
}

func (c *cellRun) startScheduler(ctx context.Context, events bool) error {
	t, config := c.topology, c.Profile.SchedulerConfig(c.cell.Point)
	c.cluster.Confine(config)
	if c.cell.Scheduler == sweep.Schedworker {
		c.cell.ClientQPS = max(0, config.ClientConnection.QPS)
		p := c.cell.Point
		team := worker.Team{Shards: p.Sharded, BestOf: p.BestOf, Staleness: p.Staleness(), Unchecked: p.Unchecked, Size: p.Workers}
		workers := make([]*member, c.cell.Workers)
		for i := range workers {
			// Workers with one seed would break every tie alike.
			seed := c.Profile.Seed + uint64(c.cell.Repeat) + uint64(i)<<32
			workers[i] = c.worker(i, roles.WorkerJob{Scheduler: config, Seed: seed, Events: events, Team: team})
		}
		return t.join(ctx, roles.Worker.Name, workers...)
	}

	if !c.Profile.Configures(c.cell.Point) {
		config = kubescheduler.Unhindered(config)
	}
	file, err := roles.WriteSchedulerConfig(t.dir, config, t.kubeconfig())
	if err != nil {
		return err
	}
	words := c.Profile.Scheduler.Commands[c.cell.Scheduler]
	if words == nil || profile.Mentions(words, profile.ConfigPlaceholder) {
		c.cell.ClientQPS, c.cell.ClientBurst = kubescheduler.Limits(config)
	}
	if words != nil {
		words, fill := slices.Clone(words), strings.NewReplacer("$(KUBECONFIG)", t.kubeconfig(), profile.ConfigPlaceholder, file, profile.PercentagePlaceholder, strconv.Itoa(c.cell.Percentage))
		for i := range words {
			words[i] = fill.Replace(words[i])
		}
		return t.join(ctx, commandRole, &member{start: func(context.Context) (incarnation, error) {
			child, err := roles.ExecScheduler(t.group, commandRole, exec.Command(words[0], words[1:]...), t.kubeconfig())
			if err != nil {
				return nil, err
			}
			c.command = child
			return t.measured(child), nil
		}})
	}
	if c.onAgents(agent.Scheduler) {
		return t.join(ctx, sweep.KubeScheduler, c.remoteScheduler(0, roles.SchedulerJob{Worker: roles.WorkerJob{Scheduler: config}, KubeScheduler: true}))
	}
	return t.join(ctx, sweep.KubeScheduler, &member{start: func(ctx context.Context) (incarnation, error) {
		child, instance, err := roles.StartKubeScheduler(ctx, t.group, c.binaries[c.cell.Scheduler], file, t.kubeconfig())
		if err != nil {
			return nil, err
		}
		if c.kube == nil {
			c.kube = instance
		} else {
			c.kubeRestarted.Store(true)
		}
		return t.measured(child), nil
	}})
}

// worker waits for its whole team only at its first start: later, another may be down.
func (c *cellRun) worker(index int, job roles.WorkerJob) *member {
	place := func() *member {
		if c.onAgents(agent.Scheduler) {
			return c.remoteScheduler(index, roles.SchedulerJob{Worker: job})
		}
		return localMember(c.topology, roles.Worker, &roles.WorkerConfig{WorkerJob: job, Kubeconfig: c.topology.kubeconfig(), Metrics: c.metrics.of(roles.Worker.Name, index)}, nil)
	}
	m := place()
	job.Team.Size = 1
	next, again := m.start, place().start
	m.start = func(ctx context.Context) (incarnation, error) {
		start := next
		next = again
		return start(ctx)
	}
	return m
}

func (c *cellRun) remoteScheduler(index int, job roles.SchedulerJob) *member {
	job.API = c.cluster.(*ownCluster).access
	return remoteMember[roles.SchedulerJob, struct{}](c.topology, c.crew[agent.Scheduler][index], job, nil)
}

// commandRole is a scheduler that a profile starts with a command of its own.
const commandRole = "scheduler"

// askScheduler returns a function that records kube-scheduler's own timings of what it has done since.
func (c *cellRun) askScheduler(ctx context.Context) (record func()) {
	if c.kube == nil {
		return func() {}
	}
	before, beforeErr := c.kube.Totals(ctx)
	return func() {
		if c.kubeRestarted.Load() {
			c.cell.Warnings = append(c.cell.Warnings, "the scheduler's own timings are unknown, since a fault restarted it")
			return
		}
		after, afterErr := c.kube.Totals(ctx)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			c.cell.Warnings = append(c.cell.Warnings, "the scheduler's own timings are unknown: "+err.Error())
		} else if cycle, known := after.Cycle.MeanMsSince(before.Cycle); known {
			bind, _ := after.Bind.MeanMsSince(before.Bind)
			c.cell.Reported = &result.Reported{CycleMs: cycle, BindMs: bind}
			c.recordCycles(before, after)
		}
	}
}

// warnOfClientLimit concerns a scheduler that makes a request for each binding.
func (c *cellRun) warnOfClientLimit() {
	qps, cell := c.cell.BindingLimit(), &c.cell
	if qps == 0 {
		return
	}
	const cure = "clientConnection.qps: -1 lifts it"
	switch {
	case cell.PodsPerSecond > 1.1*qps:
		cell.Warnings = append(cell.Warnings, fmt.Sprintf("the client's burst of %d carried this storm, but its limit sustains only %v pods a second: %s", cell.ClientBurst, qps, cure))
	case float64(cell.Rate) > qps && cell.Rate != sweep.Max, cell.Saturated && cell.PodsPerSecond > qps/2:
		cell.Warnings = append(cell.Warnings, fmt.Sprintf("the client limit of %v requests a second bounds this rate: %s", qps, cure))
	}
}

// warnOfWrapper comes after the scheduler has been stopped.
func (c *cellRun) warnOfWrapper() {
	if c.command != nil && c.command.LeftOthers() {
		c.cell.Warnings = append(c.cell.Warnings, "the scheduler's command started other processes, whose CPU and memory are not counted: have it exec the scheduler")
	}
}

// runsKubeScheduler holds for one on an agent too.
func (c *cellRun) runsKubeScheduler() bool {
	return c.kube != nil || c.cell.Scheduler == sweep.KubeScheduler
}
