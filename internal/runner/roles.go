package runner

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/worker"
)

// ServeIfChild must be the first call of a program that calls Run, which starts that program again for each role.
func ServeIfChild() { process.ServeIfChild(etcdRole, natsRole, apiRole, workerRole, generatorRole) }

type serviceConfig struct {
	// Dir is a private folder.
	Dir     string
	Metrics observe.Settings
}

// etcdRole answers with its endpoint. Only those who can enter the folder reach it.
var etcdRole = process.Role[serviceConfig, string]{
	Name: "etcd",
	Run: func(ctx context.Context, cfg serviceConfig, ready func(string)) error {
		observer, err := observe.StartGlobal(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		socket := filepath.Join(cfg.Dir, "etcd.sock")
		server, err := etcd.Start(ctx, filepath.Join(cfg.Dir, "etcd"), socket)
		if err != nil {
			return err
		}
		observer.Ready()
		ready("unix://" + socket)
		select {
		case <-ctx.Done():
		case <-server.Stopped():
			err = errors.New("etcd stopped")
		}
		return errors.Join(err, server.Close())
	},
}

// natsRole answers with its URL.
var natsRole = process.Role[serviceConfig, string]{
	Name: "nats",
	Run: func(ctx context.Context, cfg serviceConfig, ready func(string)) error {
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		server, err := bus.Start(filepath.Join(cfg.Dir, "nats"))
		if err != nil {
			return err
		}
		defer server.Close()
		observer.Ready()
		ready(server.URL())
		<-ctx.Done()
		return nil
	},
}

const kubeconfigFile, schedulerFile = "kubeconfig", "scheduler.yaml"

type apiConfig struct {
	apiserver.Config
	Metrics observe.Settings
}

// apiRole answers with the way to it from its own host.
var apiRole = process.Role[apiConfig, apiAccess]{
	Name: "fakeapi",
	Run: func(ctx context.Context, cfg apiConfig, ready func(apiAccess)) error {
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		return apiserver.Run(ctx, cfg.Config, func(server *fakeapi.Server) error {
			client := server.RESTConfig()
			observer.Ready()
			ready(apiAccess{strings.TrimPrefix(client.Host, "https://"), client.ServerName, client.BearerToken, client.CAData})
			return nil
		})
	},
}

type workerJob struct {
	Scheduler *configv1.KubeSchedulerConfiguration
	Seed      uint64
	Events    bool
	Team      worker.Team
}

type workerConfig struct {
	workerJob
	Kubeconfig string
	Metrics    observe.Settings
	// member is the worker's place in its team, for its parent.
	member int
}

var workerRole = process.Role[workerConfig, struct{}]{
	Name: sweep.Schedworker,
	Run: func(ctx context.Context, cfg workerConfig, ready func(struct{})) error {
		observer, err := observe.Start(cfg.Metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		access, err := kubeconfig.Load(cfg.Kubeconfig, "")
		if err != nil {
			return err
		}
		opts := worker.Options{
			REST: access.REST, Config: cfg.Scheduler, Seed: cfg.Seed, NoEvents: !cfg.Events, Team: cfg.Team,
			Ready: func() {
				observer.Ready()
				ready(struct{}{})
			},
			Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		}
		if cfg.Metrics.Listen != "" {
			opts.Metrics = observer.Registry
		}
		return worker.Run(ctx, opts)
	},
}
