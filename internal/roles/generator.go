package roles

import (
	"context"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// GeneratorJob is all that a generator needs to build its pods.
type GeneratorJob struct {
	Profile string
	Point   sweep.Point
	Share   generator.Share
	Stream  string
}

// GeneratorConfig is a job, and what only its host may say.
type GeneratorConfig struct {
	GeneratorJob
	NATS    bus.Access
	Metrics observe.Settings
	// Trace is the path of the profile's, on this host. It is no part of a job, which may come from another.
	Trace string
}

// Generator publishes its share of a storm.
var Generator = process.Role[GeneratorConfig, struct{}]{
	Name: profile.GeneratorRole,
	Run: func(ctx context.Context, cfg GeneratorConfig, ready func(struct{})) error {
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		pods, err := cfg.storm()
		if err != nil {
			return err
		}
		js, err := cfg.NATS.Connect(ctx)
		if err != nil {
			return err
		}
		defer js.Conn().Close()
		return generator.Serve(ctx, js, cfg.Stream, pods, cfg.Share, func() {
			observer.Ready()
			ready(struct{}{})
		})
	},
}

func (cfg GeneratorConfig) storm() (*scenario.Storm, error) {
	p, err := profile.LoadResolved([]byte(cfg.Profile))
	if err != nil {
		return nil, err
	}
	if p.Load.Arrival.Shape == profile.Trace {
		p.Load.Arrival.File = cfg.Trace
	}
	s, err := scenario.Build(p, cfg.Point)
	if err != nil {
		return nil, err
	}
	return s.Storm, nil
}
