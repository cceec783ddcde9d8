package runner

import (
	"context"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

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
		c.topology.stop(roles.Generator.Name)
		account := fleet.Close()
		c.cell.Generators = &result.Generators{Count: size, ClockUncertaintyMs: 1000 * account.Uncertainty.Seconds(), StoodIn: account.StoodIn}
	}

	members := make([]*member, size)
	for i := range members {
		job := roles.GeneratorJob{Profile: string(resolved), Point: c.cell.Point, Share: generator.Share{Index: i, Of: size}, Stream: cluster.api.Stream}
		if c.onAgents(agent.Generator) {
			members[i] = remoteMember[roles.GeneratorJob, struct{}](c.topology, c.crew[agent.Generator][i], job, nil)
		} else {
			cfg := &roles.GeneratorConfig{GeneratorJob: job, NATS: cluster.services.NATS, Metrics: c.metrics.of(roles.Generator.Name, i), Trace: c.Profile.Load.Arrival.File}
			members[i] = localMember(c.topology, roles.Generator, cfg, nil)
		}
	}
	starting, cancel := c.startLimit(ctx)
	defer cancel()
	return fleet.Play, finish, c.topology.join(starting, roles.Generator.Name, members...)
}

// warnOfClocks comes after the ledger has filled the cell.
func (c *cellRun) warnOfClocks() {
	g, latency := c.cell.Generators, c.cell.LatencyMs
	if g != nil && latency != nil && c.cell.Rate != sweep.Max && g.ClockUncertaintyMs > float64(latency.P50)/10 {
		c.cell.Warnings = append(c.cell.Warnings, "the generators' clocks are uncertain by over a tenth of the median latency, which may be off by as much: run them nearer to NATS and the coordinator, or free some CPU")
	}
}
