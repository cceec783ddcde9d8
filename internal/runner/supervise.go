package runner

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/podstorm/podstorm/internal/measure"
)

// alongside runs tasks until ctx ends. One that fails ends the cell.
func (c *cellRun) alongside(ctx context.Context, tasks ...func(context.Context) error) (wait func()) {
	ctx, recordRelists := c.bridgeRestarts(ctx)
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(func() {
			if err := task(ctx); err != nil {
				c.topology.lost(err)
				// On another's server, it may be about to harm a real pod.
				c.topology.stopScheduler()
			}
		})
	}
	return func() {
		group.Wait()
		recordRelists()
	}
}

const (
	lookInterval = 100 * time.Millisecond
	// longestPause is how long the coordinator may not run before its clock readings mean nothing.
	longestPause = time.Second
	// shortestPause is more than a busy machine makes a ticker late.
	shortestPause = 150 * time.Millisecond
)

// supervise shows progress, and fails if there is none or if this process was held up.
func (c *cellRun) supervise(ctx context.Context) error {
	timeout, outage := c.scenario.Storm.Timeout(), c.longestOutage()
	ticker := time.NewTicker(lookInterval)
	defer ticker.Stop()
	lastLook, lastProgress, verdicts := time.Now(), time.Now(), 0
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		switch pause := time.Since(lastLook) - lookInterval; {
		case pause > longestPause:
			return fmt.Errorf("loadgen itself did not run for %.1f s: it was suspended, or the machine is overloaded", pause.Seconds())
		case pause > shortestPause:
			c.paused += pause
		}
		if ctx.Err() != nil {
			return nil
		}
		lastLook = time.Now()
		tally := c.ledger.Tally()
		if decided := tally.Bound + tally.Unschedulable; decided != verdicts || tally.InFlight() == 0 {
			verdicts, lastProgress = decided, lastLook
		}
		c.display.Advance(verdicts)
		if pods := c.scenario.Storm; pods.Replays() && verdicts > pods.Warmup() {
			c.display.Remaining(pods.At(pods.Len()-1) - pods.At(min(verdicts, pods.Len())-1))
		}
		if lastLook.Sub(lastProgress) > timeout+outage {
			return c.withTrouble(c.stalled(tally, timeout))
		}
	}
}

// warnOfPauses matters most at rate max, which has no schedule to fall behind.
func (c *cellRun) warnOfPauses() {
	if c.paused.Seconds() > c.cell.Seconds/20 {
		c.cell.Warnings = append(c.cell.Warnings, "loadgen itself did not run for over 5% of the storm: it was suspended, or the machine is overloaded")
	}
}

func (c *cellRun) stalled(tally measure.Tally, timeout time.Duration) error {
	err := fmt.Errorf("no pod was bound or refused for %v (load.timeout): %d waited for the scheduler and %d to be created", timeout, tally.Pending, tally.Uncreated)
	if c.runsKubeScheduler() && c.ledger.HasNominee() {
		return fmt.Errorf("%w; kube-scheduler 1.34 can forget a preemptor for 5 minutes when its victim is already gone: run the cell again, or give the victims a stop time", err)
	}
	return err
}
