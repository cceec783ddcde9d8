// Package launcher runs an agent: it turns the jobs of a coordinator on another host into roles on this one.
package launcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/machine"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
)

// Options describe an agent. All paths and listening addresses of its children come from here.
type Options struct {
	Name string
	Role agent.Role
	NATS bus.Access
	// API is for the role fakeapi, and Binary, a kube-scheduler, for the role scheduler.
	API    roles.Endpoint
	Binary string
	// Observer is the agent's own, and RoleMetrics what its child serves.
	Observer    *observe.Server
	RoleMetrics observe.Settings
	Log         io.Writer
}

type launcher struct {
	Options
	group  *process.Group
	binary kubescheduler.Binary
	// endpoint is API as settled in the cell whose folder is dir.
	endpoint roles.Endpoint
	dir      string
}

// Serve runs a role for one coordinator after another, until ctx ends.
func Serve(ctx context.Context, opts Options) (err error) {
	l := &launcher{Options: opts}
	offer := agent.Offer{Name: opts.Name, Role: opts.Role, Version: cli.Version(), Machine: machine.Describe(""), Boot: machine.Boot()}
	if err = opts.API.Check(); err == nil && opts.Binary != "" {
		l.binary, err = kubescheduler.Find(ctx, opts.Binary)
		offer.Binary = &result.Binary{Version: l.binary.Version, SHA256: l.binary.SHA256}
	}
	if err != nil {
		return cli.WithCode(cli.BadInput, err)
	}
	js, err := opts.NATS.Connect(ctx)
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	if l.group, err = process.NewGroup(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.group.Close()) }()

	launches := map[agent.Role]agent.Launch{agent.Generator: decoding(l.generator), agent.Scheduler: decoding(l.scheduler), agent.FakeAPI: decoding(l.fakeapi)}
	server := &agent.Agent{Offer: offer, Dir: l.group.Dir(), Launch: launches[opts.Role], Log: opts.Log}
	return server.Serve(ctx, js.Conn(), func() {
		opts.Observer.ReadyWhen(func(context.Context) error {
			if !js.Conn().IsConnected() {
				return errors.New("not connected to NATS")
			}
			return nil
		})
		fmt.Fprintf(opts.Log, "Offering a %s as %s on %s\n", opts.Role, opts.Name, opts.NATS)
	})
}

func decoding[Job, Ready any](launch func(context.Context, string, Job) (*process.Child, Ready, error)) agent.Launch {
	return func(ctx context.Context, dir string, settings json.RawMessage) (*process.Child, json.RawMessage, error) {
		var job Job
		if err := json.Unmarshal(settings, &job); err != nil {
			return nil, nil, fmt.Errorf("read the cell's settings: %w", err)
		}
		child, ready, err := launch(ctx, dir, job)
		if err != nil {
			return nil, nil, err
		}
		answer, err := json.Marshal(ready)
		if err != nil {
			child.Kill()
		}
		return child, answer, err
	}
}

func (l *launcher) generator(ctx context.Context, _ string, job roles.GeneratorJob) (*process.Child, struct{}, error) {
	return roles.Generator.Start(ctx, l.group, roles.GeneratorConfig{GeneratorJob: job, NATS: l.NATS, Metrics: l.RoleMetrics})
}

func (l *launcher) fakeapi(ctx context.Context, dir string, job apiserver.Config) (*process.Child, roles.APIAccess, error) {
	if dir != l.dir {
		l.dir, l.endpoint = dir, l.API
	}
	job.DataDir, job.Listen, job.Bus = dir, l.endpoint.Listen, l.NATS
	child, access, err := roles.API.Start(ctx, l.group, roles.APIConfig{Config: job, Metrics: l.RoleMetrics})
	if err != nil {
		return nil, access, err
	}
	return child, l.endpoint.Settle(access), nil
}

func (l *launcher) scheduler(ctx context.Context, dir string, job roles.SchedulerJob) (child *process.Child, ready struct{}, err error) {
	kubeconfig := filepath.Join(dir, "kubeconfig")
	switch config := job.Worker.Scheduler; {
	case config == nil || len(config.Extenders) > 0:
		return nil, ready, errors.New("an agent takes a scheduler configuration without extenders")
	case job.KubeScheduler && l.Binary == "":
		return nil, ready, errors.New("it has no kube-scheduler: start it with --scheduler-binary")
	}
	if err := job.API.WriteKubeconfig(kubeconfig); err != nil {
		return nil, ready, err
	}
	if !job.KubeScheduler {
		return roles.Worker.Start(ctx, l.group, roles.WorkerConfig{WorkerJob: job.Worker, Kubeconfig: kubeconfig, Metrics: l.RoleMetrics})
	}
	file, err := roles.WriteSchedulerConfig(dir, job.Worker.Scheduler, kubeconfig)
	if err == nil {
		child, _, err = roles.StartKubeScheduler(ctx, l.group, l.binary, file, kubeconfig)
	}
	return child, ready, err
}
