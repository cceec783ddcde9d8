package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Agents say which roles run on other hosts.
type Agents struct {
	Roles []agent.Role
	// Wait is how long they get to join.
	Wait time.Duration
}

func (o Options) onAgents(role agent.Role) bool { return slices.Contains(o.Agents.Roles, role) }

// checkPlaces refuses roles that could not reach each other.
func (o Options) checkPlaces() error {
	var problems []error
	refuse := func(when bool, why string) {
		if when {
			problems = append(problems, errors.New(why))
		}
	}
	if o.Server != nil {
		refuse(len(o.Agents.Roles) > 0 || o.generators() > 0, "agents and generators need a cluster that the run starts itself: leave out --kubeconfig, or --agents and --generators (load.generators)")
		refuse(o.API != roles.Endpoint{}, "--listen and --advertise are for a fakeapi that the run starts itself: leave them out, or --kubeconfig")
		return errors.Join(problems...)
	}
	remoteAPI, remoteSchedulers := o.onAgents(agent.FakeAPI), o.onAgents(agent.Scheduler)
	refuse(len(o.Agents.Roles) > 0 && o.Services.NATS.URL == "", "agents join over a NATS that they can all reach: add --nats")
	refuse(len(o.Agents.Roles) > 0 && o.Hold != nil, "--hold is for a run on one host: leave out --hold or --agents")
	refuse(o.onAgents(agent.Generator) && o.Profile.Load.Arrival.Shape == profile.Trace, "generators on agents cannot replay a trace, whose rows are only on this host: take generator out of --agents, and use --generators for processes on this host")
	refuse(remoteAPI && len(o.Services.Etcd.Endpoints) == 0, "fakeapi on an agent needs an etcd that both it and this host can reach: add --etcd")
	refuse(remoteAPI && o.API != roles.Endpoint{}, "fakeapi runs on an agent: give --listen and --advertise to that agent, and not to the run")
	refuse(remoteSchedulers && !remoteAPI && o.API.Listen == "", "schedulers on agents must reach this host's fakeapi: add --listen 0.0.0.0:6443 --advertise THIS-HOST, or add fakeapi to --agents")
	for _, name := range o.Profile.Sweep.Schedulers {
		_, hasPath := o.Profile.Scheduler.Binaries[name]
		refuse(remoteSchedulers && name != sweep.Schedworker && (name != sweep.KubeScheduler || hasPath),
			"an agent runs no path or command of the run's, as "+name+" is: give --scheduler-binary to the agent and --scheduler kube-scheduler to the run")
	}
	return errors.Join(append(problems, o.API.Check())...)
}

// recruit holds the run's agents until release, which must follow even after an error.
func (s *sweepRun) recruit(ctx context.Context) (release func(), err error) {
	if len(s.Agents.Roles) == 0 {
		return func() {}, nil
	}
	js, err := s.Services.NATS.Connect(ctx)
	if err != nil {
		return func() {}, err
	}
	counts := map[agent.Role]int{agent.Generator: s.generators(), agent.Scheduler: slices.Max(s.Profile.Sweep.Workers), agent.FakeAPI: 1}
	need := agent.Need{Counts: map[agent.Role]int{}, Version: cli.Version(), Wait: s.Agents.Wait}
	for _, role := range s.Agents.Roles {
		need.Counts[role] = counts[role]
		fmt.Fprintf(s.Progress, "Waiting for %s agents: %d\n", role, counts[role])
	}
	need.Binary = s.onAgents(agent.Scheduler) && slices.Contains(s.Profile.Sweep.Schedulers, sweep.KubeScheduler)
	s.crew, err = agent.Recruit(ctx, js.Conn(), need)
	return func() {
		s.crew.Release()
		js.Conn().Close()
	}, err
}

// findBinary asks the agent that will run a kube-scheduler, if one will.
func (s *sweepRun) findBinary(ctx context.Context, program string) (kubescheduler.Binary, error) {
	if !s.onAgents(agent.Scheduler) {
		return kubescheduler.Find(ctx, program)
	}
	binary := s.crew[agent.Scheduler][0].Binary
	return kubescheduler.Binary{Version: binary.Version, SHA256: binary.SHA256}, nil
}

// remoteMember runs a role on an agent. ready, if set, takes the answer of each start.
func remoteMember[Job, Ready any](t *topology, on *agent.Remote, job Job, ready func(Ready) error) *member {
	t.employ(on)
	return &member{start: func(ctx context.Context) (incarnation, error) {
		child, answer, err := agent.Start[Job, Ready](ctx, on, job)
		if err != nil {
			return nil, err
		}
		if ready != nil {
			if err := ready(answer); err != nil {
				child.Kill()
				return nil, err
			}
		}
		return child, nil
	}}
}

// beginOnAgents has each agent drop what the cell before left.
func (c *cellRun) beginOnAgents() error {
	err := errors.Join(onEach(c.crew.All(), func(_ int, r *agent.Remote) error { return r.BeginCell() })...)
	if err != nil {
		return fmt.Errorf("%w: start it again, and then the run", err)
	}
	return nil
}
