package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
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
)

// AgentOptions describe an agent. All paths and listening addresses of its children come from here.
type AgentOptions struct {
	Name string
	Role agent.Role
	NATS bus.Access
	// API is for the role fakeapi, and Binary, a kube-scheduler, for the role scheduler.
	API    Endpoint
	Binary string
	// Observer is the agent's own, and RoleMetrics what its child serves.
	Observer    *observe.Server
	RoleMetrics observe.Settings
	Log         io.Writer
}

// launcher turns a coordinator's jobs into children.
type launcher struct {
	AgentOptions
	group  *process.Group
	binary kubescheduler.Binary
	// endpoint is API as settled in the cell whose folder is dir.
	endpoint Endpoint
	dir      string
}

// ServeAgent runs a role for one coordinator after another, until ctx ends.
func ServeAgent(ctx context.Context, opts AgentOptions) (err error) {
	l := &launcher{AgentOptions: opts}
	offer := agent.Offer{Name: opts.Name, Role: opts.Role, Version: cli.Version(), Machine: machine.Describe(""), Boot: machine.Boot()}
	if err = opts.API.check(); err == nil && opts.Binary != "" {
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

func (l *launcher) generator(ctx context.Context, _ string, job generatorJob) (*process.Child, struct{}, error) {
	return generatorRole.Start(ctx, l.group, generatorConfig{generatorJob: job, NATS: l.NATS, Metrics: l.RoleMetrics})
}

func (l *launcher) fakeapi(ctx context.Context, dir string, job apiserver.Config) (*process.Child, apiAccess, error) {
	if dir != l.dir {
		l.dir, l.endpoint = dir, l.API
	}
	job.DataDir, job.Listen, job.Bus = dir, l.endpoint.Listen, l.NATS
	child, access, err := apiRole.Start(ctx, l.group, apiConfig{job, l.RoleMetrics})
	if err != nil {
		return nil, access, err
	}
	return child, l.endpoint.settle(access), nil
}

// schedulerJob is for a worker, unless it asks for the agent's kube-scheduler.
type schedulerJob struct {
	API           apiAccess
	Worker        workerJob
	KubeScheduler bool
}

func (l *launcher) scheduler(ctx context.Context, dir string, job schedulerJob) (child *process.Child, ready struct{}, err error) {
	kubeconfig, file := filepath.Join(dir, kubeconfigFile), filepath.Join(dir, schedulerFile)
	switch config := job.Worker.Scheduler; {
	case config == nil || len(config.Extenders) > 0:
		return nil, ready, errors.New("an agent takes a scheduler configuration without extenders")
	case job.KubeScheduler && l.Binary == "":
		return nil, ready, errors.New("it has no kube-scheduler: start it with --scheduler-binary")
	}
	if err := job.API.writeKubeconfig(kubeconfig); err != nil {
		return nil, ready, err
	}
	if !job.KubeScheduler {
		return workerRole.Start(ctx, l.group, workerConfig{workerJob: job.Worker, Kubeconfig: kubeconfig, Metrics: l.RoleMetrics})
	}
	text, err := kubescheduler.ConfigFile(job.Worker.Scheduler, kubeconfig)
	if err == nil {
		err = os.WriteFile(file, text, 0o600)
	}
	if err == nil {
		child, _, err = startKubeScheduler(ctx, l.group, l.binary, file, kubeconfig)
	}
	return child, ready, err
}
