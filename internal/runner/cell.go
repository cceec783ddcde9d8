package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/usage"
)

const coordinatorRole = "loadgen"

// cellRun is one point of the sweep on its fresh cluster.
type cellRun struct {
	*sweepRun
	scenario *scenario.Scenario
	topology *topology
	cluster  cluster
	ledger   *measure.Ledger
	cell     result.Cell
	// stage is nil for a cluster that stands still.
	stage *moving.Stage
	// kube is nil for schedworker.
	kube          *kubescheduler.Instance
	kubeRestarted atomic.Bool
	// command is nil unless the profile starts the scheduler with one.
	command *process.Child
	// scheduledEvents counts the stored events that tell of a binding.
	scheduledEvents int
	// paused is how long loadgen did not run during the storm.
	paused time.Duration
}

// newCell starts nothing, but close must follow.
func (s *sweepRun) newCell(point sweep.Point) (c *cellRun, err error) {
	c = &cellRun{sweepRun: s, cell: result.Cell{Point: point, ProfileSHA256: s.digest, Started: time.Now(), NodesSought: engine.NodesSought(point.Nodes, point.Percentage)}}
	if c.scenario, err = scenario.Build(s.staged, point); err != nil {
		return nil, err
	}
	s.display.Begin(point.Label(), c.scenario.Storm.Len())
	dir, err := os.MkdirTemp(s.group.Dir(), "")
	if err != nil {
		return nil, err
	}
	c.topology = &topology{group: s.group, dir: dir, monitor: usage.NewMonitor(), metrics: s.metrics, roles: map[string][]*member{}}
	c.topology.monitor.Watch(coordinatorRole, os.Getpid())
	for name, pid := range s.ServerPIDs {
		c.topology.monitor.Watch(name, pid)
	}
	c.cluster = c.newCluster()
	return c, nil
}

func (c *cellRun) close() {
	c.topology.stopScheduler()
	c.display.Phase("cleaning up")
	if leftover := errors.Join(c.cluster.Close(), os.RemoveAll(c.topology.dir)); leftover != nil {
		c.cell.Warnings = append(c.cell.Warnings, leftover.Error())
		c.leftovers = append(c.leftovers, leftover)
	}
}

// run fails only if the storm could not begin or was interrupted. Any
// later mishap is a result: an invalid cell.
func (c *cellRun) run(outer context.Context) (result.Histograms, error) {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	c.topology.onLoss(abort)
	if err := c.setUp(ctx); err != nil {
		c.topology.monitor.Close()
		return nil, causeOr(ctx, err)
	}
	mishap := c.play(ctx)
	if mishap != nil {
		c.invalidate("%v", causeOr(ctx, mishap))
	}
	c.recordUsage()
	if c.afterStorm != nil {
		c.afterStorm(c.topology)
	}
	c.topology.stopScheduler()
	h := c.ledger.Fill(&c.cell)
	c.recordFaults()
	c.cluster.Annotate(&c.cell)
	c.warnOfPauses()
	c.warnOfClocks()
	c.warnOfWrapper()
	c.audit(outer, mishap != nil)
	c.nameBottleneck()
	c.warnOfClientLimit()
	c.cell.Valid = len(c.cell.InvalidBecause) == 0
	return h, outer.Err()
}

// causeOr prefers the reason that ctx ended to err, which is then only its echo.
func causeOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c *cellRun) invalidate(format string, args ...any) {
	c.cell.InvalidBecause = append(c.cell.InvalidBecause, fmt.Sprintf(format, args...))
}

// startLimit bounds the wait for what must be ready before the storm.
func (c *cellRun) startLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	perObject := time.Millisecond
	if c.Server != nil {
		perObject = 50 * time.Millisecond
	}
	limit := time.Minute + time.Duration(len(c.scenario.Nodes)+len(c.scenario.Placed))*perObject
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the cluster was not ready within %v", limit.Round(time.Second)))
}

func (c *cellRun) setUp(ctx context.Context) error {
	c.display.Phase("starting")
	started := time.Now()
	ctx, cancel := c.startLimit(ctx)
	defer cancel()

	if err := c.beginOnAgents(); err != nil {
		return err
	}
	if err := c.cluster.Start(ctx); err != nil {
		// Trouble explains a delay, and not a refusal.
		if ctx.Err() != nil {
			return c.withTrouble(err)
		}
		return err
	}
	err := c.startScheduler(ctx, c.Profile.Scheduler.Events)
	c.cell.SetupSeconds = time.Since(started).Seconds()
	return err
}

// play offers the storm and returns when every pod has its verdict.
func (c *cellRun) play(cell context.Context) error {
	// What earlier cells left behind would count as this one's memory, and be collected during its storm.
	debug.FreeOSMemory()
	pods := c.scenario.Storm
	if c.ledger = measure.NewLedger(pods); c.Profile.Kubelets != nil {
		c.ledger.FollowStarts()
	}
	c.ledger.StampedBy(c.stampClocks())
	ctx, stop := context.WithCancel(cell)
	defer stop()
	settle, finishMoving, err := c.startMoving(ctx)
	defer finishMoving()
	if err != nil {
		return err
	}
	carrier, watch, err := c.cluster.Follow(ctx, c.ledger)
	if err != nil {
		return err
	}
	play, finishGenerators, err := c.startGenerators(ctx, &generator.Generator{Carrier: carrier, Storm: pods, Ledger: c.ledger, Rate: c.cell.Rate})
	defer func() {
		stop()
		finishGenerators()
	}()
	if err != nil {
		return err
	}
	wait := c.alongside(ctx, watch, carrier.Deliver, c.supervise)
	defer func() {
		stop()
		wait()
	}()

	c.display.Phase("warming up")
	if err := play(ctx, 0, pods.Warmup()); err != nil {
		return err
	}
	c.display.Phase("measuring")
	recordTimings := c.askScheduler(ctx)
	recordCounters := c.countOnServer(ctx)
	stopMeasuring := c.measureHosts(ctx)
	finishFaults := c.startFaults(ctx)
	if c.onStorm != nil {
		c.onStorm(c.topology)
	}
	if err = play(ctx, pods.Warmup(), pods.Len()); err == nil {
		err = settle(ctx)
	}
	finishMoving()
	err = cmp.Or(err, finishFaults())
	if stopMeasuring(); err == nil {
		recordTimings()
		recordCounters()
	}
	return err
}
