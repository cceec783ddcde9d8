// Package worker runs the engine against a Kubernetes API server.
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

	out := newOutput(api, log, !opts.NoEvents)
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
	out.start(ctx, &tasks)
	changes := watchCluster(ctx, api, &tasks)

	if awaitLists(ctx, scheduler, changes) {
		log.Info("scheduling", "server", opts.REST.Host, "batches", api.batches)
		if opts.Ready != nil {
			opts.Ready()
		}
		schedule(ctx, scheduler, changes)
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
	})
}
