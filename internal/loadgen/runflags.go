package loadgen

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/runner"
)

// runFlags say where the cells run and the result lands, for every command that runs cells.
type runFlags struct {
	runner.Options
	agents  []string
	metrics observe.Settings
	target  *target
}

// bindRunFlags comes after cmd.Args is set.
func bindRunFlags(cmd *cobra.Command) *runFlags {
	r, flags := &runFlags{target: bindTarget(cmd)}, cmd.Flags()
	flags.StringVar(&r.Out, "out", "", "new or empty `folder` for the result (default: a new one under results/)")
	flags.BoolVar(&r.Overcommit, "overcommit", false, "run even if a cell seems too large for the machine's memory or etcd's quota")
	r.Services.Etcd.BindFlags(flags)
	r.Services.NATS.BindFlags(flags)
	flags.StringSliceVar(&r.agents, "agents", nil, "`roles` that run on agents, out of generator,scheduler,fakeapi (default: none)")
	complete.Flag(cmd, "agents", complete.ListOf(agent.Roles...))
	flags.DurationVar(&r.Agents.Wait, "agent-wait", 2*time.Minute, "`time` that agents get to join")
	r.API.BindFlags(flags)
	r.metrics.BindFlags(flags)
	flags.Uint16Var(&r.RoleMetrics.FirstPort, "role-metrics-port", 0, "first of the `ports` on 127.0.0.1 at which the run's children serve /metrics, and with --pprof profiles (default: none)")
	return r
}

// execute runs r.Profile, and returns as runner.Run does.
func (r *runFlags) execute(cmd *cobra.Command, args []string) (dir string, err error) {
	for _, warning := range warnings(r.Profile) {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s\n", warning)
	}
	for _, text := range r.agents {
		role, err := parseRole("--agents", strings.TrimSpace(text))
		if err != nil {
			return "", cli.WithCode(cli.BadInput, err)
		}
		r.Agents.Roles = append(r.Agents.Roles, role)
	}
	if r.RoleMetrics.FirstPort != 0 {
		r.RoleMetrics.Pprof, r.metrics.Pprof = r.metrics.Pprof, r.metrics.Pprof && r.metrics.Listen != ""
	}
	observer, err := observe.Start(r.metrics)
	if err != nil {
		return "", err
	}
	defer observer.Close()
	observer.Ready()
	if r.target.typed {
		if len(r.Services.Etcd.Endpoints) > 0 || r.Services.NATS.URL != "" {
			return "", cli.WithCode(cli.BadInput, errors.New("--kubeconfig names a server that has its own storage: leave out --etcd and --nats, and their variables"))
		}
		if r.Server, err = r.target.connect(cmd.Context()); err != nil {
			return "", err
		}
	}
	r.Command, r.Progress = invocation(cmd, args), cmd.ErrOrStderr()
	return runner.Run(cmd.Context(), r.Options)
}

// invocation is the command that repeats the run, with settings from the environment as flags and no credentials.
func invocation(cmd *cobra.Command, args []string) []string {
	words := append([]string{cmd.Root().Name(), cmd.Name()}, args...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if flag.Name == "nats" {
			value = bus.Redact(value)
		}
		switch {
		case flag.NoOptDefVal != "":
			words = append(words, "--"+flag.Name+"="+value)
		case flag.Name != "out":
			words = append(words, "--"+flag.Name, value)
		}
	})
	return words
}
