package runner

import (
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/quality"
	"github.com/podstorm/podstorm/internal/sweep"
)

// judgeQuality returns an observer of the history, and a function that then records the placements' quality.
func (c *cellRun) judgeQuality() (observe func(journal.Change), record func()) {
	if c.NoQuality {
		return func(journal.Change) {}, func() {}
	}
	storm, command := c.scenario.Storm, c.Profile.Scheduler.Commands[c.cell.Scheduler]
	// On fakeapi, schedworker commits in the order that it decides.
	bindsConcurrently := c.cell.Scheduler != sweep.Schedworker || c.Server != nil && c.cell.Workers == 1
	options := quality.Options{
		Config: c.Profile.SchedulerConfig(c.cell.Point), Warmup: storm.Warmup(), Slots: storm.Len(), Seed: c.Profile.Seed, Repeat: c.cell.Repeat,
		// A scheduler that starts again queues the pods as they are listed.
		QueueOrder:  bindsConcurrently && command == nil && !c.kubeRestarted.Load(),
		OwnRequests: storm.Replays(),
		Find: func(namespace, name string) (slot int, workload string, ok bool) {
			if slot, ok = storm.SlotOf(namespace, name); ok {
				workload = storm.Workload(slot).Name
			}
			return slot, workload, ok
		},
	}
	c.cluster.Confine(options.Config)
	var caveats []string
	switch {
	case command == nil:
	case profile.Mentions(command, profile.ConfigPlaceholder):
		caveats = []string{"the scheduler is a program of its own, whose plugins may score otherwise than kube-scheduler's"}
	default:
		options.Config, caveats = nil, []string{"the scheduler's configuration is unknown, so the scores are those of kube-scheduler's defaults"}
	}
	judge := quality.NewJudge(options)
	return judge.Observe, func() {
		var err error
		if c.cell.Quality, err = judge.Finish(); err != nil {
			c.cell.Warnings = append(c.cell.Warnings, "the quality of the placements is unknown: "+err.Error())
			return
		}
		c.cell.Quality.Caveats = append(caveats, c.cell.Quality.Caveats...)
	}
}
