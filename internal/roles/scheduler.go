package roles

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/worker"
)

// SchedulerJob goes to an agent. It is for a worker, unless it asks for the agent's kube-scheduler.
type SchedulerJob struct {
	API           APIAccess
	Worker        WorkerJob
	KubeScheduler bool
}

// WorkerJob is what a worker is to do.
type WorkerJob struct {
	Scheduler *configv1.KubeSchedulerConfiguration
	Seed      uint64
	Events    bool
	Team      worker.Team
}

// WorkerConfig is a job, and what only its host may say.
type WorkerConfig struct {
	WorkerJob
	Kubeconfig string
	Metrics    observe.Settings
}

// Worker is a schedworker.
var Worker = process.Role[WorkerConfig, struct{}]{
	Name: sweep.Schedworker,
	Run: func(ctx context.Context, cfg WorkerConfig, ready func(struct{})) error {
		collectLess()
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

// ExecScheduler starts a program that can reach the cell's cluster, and by default no other.
func ExecScheduler(group *process.Group, role string, cmd *exec.Cmd, kubeconfig string) (*process.Child, error) {
	inCluster := func(variable string) bool { return strings.HasPrefix(variable, "KUBERNETES_SERVICE_") }
	cmd.Env = append(slices.DeleteFunc(os.Environ(), inCluster), "KUBECONFIG="+kubeconfig)
	return group.Exec(role, cmd)
}

// StartKubeScheduler returns once it is ready.
func StartKubeScheduler(ctx context.Context, group *process.Group, binary kubescheduler.Binary, configFile, kubeconfig string) (*process.Child, *kubescheduler.Instance, error) {
	instance, err := binary.Prepare(configFile)
	if err != nil {
		return nil, nil, err
	}
	child, err := ExecScheduler(group, sweep.KubeScheduler, instance.Command, kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	alive, ended := context.WithCancel(ctx)
	go func() {
		<-child.Done()
		ended()
	}()
	if instance.AwaitReady(alive) == nil {
		return child, instance, nil
	}
	if child.Kill(); ctx.Err() != nil {
		return nil, nil, fmt.Errorf("%w, so %w", context.Cause(ctx), child.Err())
	}
	return nil, nil, child.Err()
}

// WriteSchedulerConfig saves config in dir, as a scheduler in another program reads it.
func WriteSchedulerConfig(dir string, config *configv1.KubeSchedulerConfiguration, kubeconfig string) (file string, err error) {
	text, err := kubescheduler.ConfigFile(config, kubeconfig)
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, "scheduler.yaml")
	return file, os.WriteFile(file, text, 0o600)
}
