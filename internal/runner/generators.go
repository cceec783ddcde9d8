package runner

import (
	"context"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// generatorJob is all that a generator needs to build its pods.
type generatorJob struct {
	Profile string
	Point   sweep.Point
	Share   generator.Share
	Stream  string
}

type generatorConfig struct {
	generatorJob
	NATS    bus.Access
	Metrics observe.Settings
	// Trace is the path of the profile's, on this host. It is no part of a job, which may come from another.
	Trace string
}

var generatorRole = process.Role[generatorConfig, struct{}]{
	Name: profile.GeneratorRole,
	Run: func(ctx context.Context, cfg generatorConfig, ready func(struct{})) error {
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

func (cfg generatorConfig) storm() (*scenario.Storm, error) {
	p, err := profile.LoadResolved([]byte(cfg.Profile))
	if err != nil {
		return nil, err
	}
	s, err := scenario.Build(withTraceAt(p, cfg.Trace), cfg.Point)
	if err != nil {
		return nil, err
	}
	return s.Storm, nil
}

// generators is how many processes publish the storm. With none, the coordinator does.
func (o Options) generators() int {
	if o.onAgents(agent.Generator) {
		return max(1, o.Profile.Load.Generators)
	}
	return o.Profile.Load.Generators
}

// player offers a range of slots, and returns when each has a verdict.
type player func(ctx context.Context, first, end int) error

// startGenerators returns who plays the storm, and starts its departures. finish must follow, even with an error, once ctx has ended.
func (c *cellRun) startGenerators(ctx context.Context, own *generator.Generator) (play player, finish func(), err error) {
	play, finishFleet, err := c.startFleet(ctx, own)
	if err != nil || !c.scenario.Storm.Churns() {
		return c.withinDrain(play), finishFleet, err
	}
	c.ledger.Churn(c.scenario, c.longestOutage())
	wait := c.alongside(ctx, c.depart)
	return c.withinDrain(play), func() {
		wait()
		finishFleet()
	}, nil
}

func (c *cellRun) startFleet(ctx context.Context, own *generator.Generator) (play player, finish func(), err error) {
	size := c.generators()
	if size == 0 {
		return own.Play, func() {}, nil
	}
	cluster := c.cluster.(*ownCluster)
	resolved, err := c.Profile.Resolved()
	if err != nil {
		return nil, func() {}, err
	}
	fleet, err := generator.NewFleet(own, cluster.nats.Conn(), cluster.api.Stream, size)
	if err != nil {
		return nil, func() {}, err
	}
	wait := c.alongside(ctx, fleet.Supervise)
	finish = func() {
		wait()
		c.topology.stop(generatorRole.Name)
		account := fleet.Close()
		c.cell.Generators = &result.Generators{Count: size, ClockUncertaintyMs: 1000 * account.Uncertainty.Seconds(), StoodIn: account.StoodIn}
	}

	members := make([]*member, size)
	for i := range members {
		job := generatorJob{string(resolved), c.cell.Point, generator.Share{Index: i, Of: size}, cluster.api.Stream}
		if c.onAgents(agent.Generator) {
			members[i] = remoteMember[generatorJob, struct{}](c.topology, c.crew[agent.Generator][i], job, nil)
		} else {
			members[i] = localMember(c.topology, generatorRole, &generatorConfig{generatorJob: job, NATS: cluster.services.NATS, Trace: c.Profile.Load.Arrival.File}, nil)
		}
	}
	starting, cancel := c.startLimit(ctx)
	defer cancel()
	return fleet.Play, finish, c.topology.join(starting, generatorRole.Name, members...)
}

// warnOfClocks comes after the ledger has filled the cell.
func (c *cellRun) warnOfClocks() {
	g, latency := c.cell.Generators, c.cell.LatencyMs
	if g != nil && latency != nil && c.cell.Rate != sweep.Max && g.ClockUncertaintyMs > float64(latency.P50)/10 {
		c.cell.Warnings = append(c.cell.Warnings, "the generators' clocks are uncertain by over a tenth of the median latency, which may be off by as much: run them nearer to NATS and the coordinator, or free some CPU")
	}
}
