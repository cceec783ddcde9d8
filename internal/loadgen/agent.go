package loadgen

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/launcher"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/roles"
)

func agentCommand() *cobra.Command {
	var opts launcher.Options
	var metrics observe.Settings
	cmd := &cobra.Command{
		Use:   "agent --nats URL",
		Short: "Offer this host to runs, for one generator, scheduler or fakeapi",
		Example: `  loadgen agent --nats nats://bus:4222
  loadgen agent --nats nats://bus:4222 --role scheduler --scheduler-binary kube-scheduler
  loadgen agent --nats nats://bus:4222 --role fakeapi --listen 0.0.0.0:6443 --advertise api-host`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	role := flags.String("role", string(agent.Generator), "`role` to run: generator, scheduler or fakeapi")
	flags.StringVar(&opts.Name, "name", "", "`name` of the agent in messages and results (default: host name and process id)")
	flags.StringVar(&opts.Binary, "scheduler-binary", "", "`path` of the kube-scheduler to run in cells that ask for one")
	flags.StringVar(&opts.RoleMetrics.Listen, "role-metrics-listen", "", "`address` at which the role serves /metrics while a cell runs (default: none)")
	opts.NATS.BindFlags(flags)
	opts.API.BindFlags(flags)
	metrics.BindFlags(flags)
	complete.Flag(cmd, "role", complete.OneOf(agent.Roles...))

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch opts.Role, err = parseRole("--role", *role); {
		case err != nil:
		case opts.NATS.URL == "":
			err = errors.New("an agent joins runs over NATS: add --nats")
		case opts.Binary != "" && opts.Role != agent.Scheduler:
			err = errors.New("--scheduler-binary is for --role scheduler")
		case opts.API != roles.Endpoint{} && opts.Role != agent.FakeAPI:
			err = errors.New("--listen and --advertise are for --role fakeapi")
		}
		if err != nil {
			return cli.WithCode(cli.BadInput, err)
		}
		if opts.Name == "" {
			host, _ := os.Hostname() // The process id alone will do.
			opts.Name = fmt.Sprintf("%s-%d", host, os.Getpid())
		}
		if opts.Observer, err = observe.Start(metrics); err != nil {
			return err
		}
		defer opts.Observer.Close()
		opts.Log, opts.RoleMetrics.Pprof = cmd.ErrOrStderr(), metrics.Pprof && opts.RoleMetrics.Listen != ""
		return launcher.Serve(cmd.Context(), opts)
	}
	return cmd
}

func parseRole(flag, text string) (agent.Role, error) {
	if role := agent.Role(text); slices.Contains(agent.Roles, role) {
		return role, nil
	}
	return "", fmt.Errorf("%s: %q is not a role of agents: give generator, scheduler or fakeapi", flag, text)
}

func healthCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "health URL",
		Short:   "Exit with 0 if URL answers 200, as a container's health check",
		Example: "  loadgen health http://127.0.0.1:9090/readyz",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return observe.Probe(cmd.Context(), args[0]) },
	}
}
