package worker

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// Options configure Run. Only REST is required.
type Options struct {
	// REST locates the API server. Requests are unlimited unless it or Config sets a limit.
	REST *rest.Config
	// Config is nil for the defaults. A setting that is not honoured is an error or a logged warning.
	Config *configv1.KubeSchedulerConfiguration
	// Plugins join every profile, after the built-in ones.
	Plugins []engine.PluginSpec
	// Seed fixes how ties between nodes are broken.
	Seed uint64
	// NoEvents leaves out the Scheduled, FailedScheduling and Preempted events.
	NoEvents bool
	// Team says how to act among other workers.
	Team Team
	// Metrics is nil to register none.
	Metrics prometheus.Registerer
	// Ready is called once, when the first lists are in the cache and Team.Size workers have joined.
	Ready func()
	// Logger is nil to discard the log.
	Logger *slog.Logger
}

// Run schedules pods until ctx ends, and then returns nil. It fails only at
// the start; later it outlasts any trouble with the API server.
func Run(ctx context.Context, opts Options) error {
	if opts.REST == nil {
		return errors.New("worker.Options.REST is nil; set it to the API server's client configuration")
	}
	if err := opts.Team.check(); err != nil {
		return err
	}
	log := opts.Logger
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	ctx = klog.NewContext(ctx, logr.FromSlogHandler(log.Handler()))

	var volumes volumeWriter
	settings, err := schedconfig.Resolve(opts.Config, schedconfig.Host{Volumes: &volumes, Plugins: opts.Plugins})
	if err != nil {
		return err
	}
	for _, warning := range settings.Warnings {
		log.Warn(warning)
	}
	api, err := connect(ctx, opts.REST, settings)
	if err != nil {
		return unlessEnded(ctx, err)
	}
	defer api.close()
	volumes.api = api

	counts, err := newMetrics(opts.Metrics)
	if err != nil {
		return err
	}
	seat, changes := seatOf(opts, settings, log), &feed{changes: make(chan change, feedCapacity)}
	view := newPodView(newStanding(), changes, opts.Team.Staleness, log)
	out := newOutput(api, log, !opts.NoEvents, crew{view, checkFor(api, opts.Team, seat.worker, settings), counts})
	scheduler, err := newScheduler(opts, settings, out)
	if err != nil {
		return err
	}
	// If a plugin panics, the tasks must end too, or waiting for them would turn the crash into a hang.
	ctx, cancel := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer scheduler.Wait()
	defer cancel()
	view.adopt(scheduler, standingBy)
	view.standing.changed = func(r roster) {
		log.Info("the team changed", "members", len(r.members), "leading", r.place == 0)
		changes.send(ctx, func(s *engine.Scheduler) {
			view.adopt(s, r)
			counts.members.Store(int64(len(r.members)))
		})
	}
	if err := seat.take(ctx, api, view.standing, &tasks); err != nil {
		return unlessEnded(ctx, err)
	}
	out.start(ctx, &tasks)
	view.follow(ctx, api, &tasks)
	for _, source := range sources() {
		source.follow(ctx, api, changes, &tasks)
	}

	complete := func() bool {
		return !api.checks || view.roster.place >= 0 && len(view.roster.members) >= opts.Team.Size
	}
	if awaitStart(ctx, scheduler, changes, complete) {
		log.Info("scheduling", "server", opts.REST.Host, "batches", api.batches, "worker", seat.worker)
		if opts.Ready != nil {
			opts.Ready()
		}
		schedule(ctx, scheduler, changes, counts)
	}
	return nil
}

func unlessEnded(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

func newScheduler(opts Options, settings schedconfig.Settings, out engine.Output) (*engine.Scheduler, error) {
	return engine.New(engine.Config{
		Profiles:       settings.Profiles,
		InitialBackoff: settings.InitialBackoff,
		MaxBackoff:     settings.MaxBackoff,
		Now:            time.Now,
		Random:         rand.New(rand.NewPCG(opts.Seed, 0)),
		Output:         out,
		Shards:         opts.Team.Shards,
		BestOf:         opts.Team.BestOf,
		Packs:          settings.Packs,
	})
}
