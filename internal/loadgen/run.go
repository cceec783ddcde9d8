package loadgen

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/runner"
)

func runCommand() *cobra.Command {
	var opts runner.Options
	cmd := &cobra.Command{
		Use:   "run PROFILE",
		Short: "Run a built-in profile or a profile file, and plot the result",
		Example: `  loadgen run quick
  loadgen run basic --pods 10000 --nodes 500,5000 --percentage 0,5,100 --rate 1000,max
  loadgen run my-profile.yaml --repeats 5 --out results/mine
  loadgen run basic --pods 4000 --kubeconfig test-cluster.yaml`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	overrides := bindOverrides(flags)
	flags.StringVar(&opts.Out, "out", "", "new or empty `folder` for the result (default: a new one under results/)")
	opts.Services.Etcd.BindFlags(flags)
	opts.Services.NATS.BindFlags(flags)
	agents := flags.StringSlice("agents", nil, "`roles` that run on agents, out of generator,scheduler,fakeapi (default: none)")
	flags.DurationVar(&opts.Agents.Wait, "agent-wait", 2*time.Minute, "`time` that agents get to join")
	opts.API.BindFlags(flags)
	var metrics observe.Settings
	metrics.BindFlags(flags)
	flags.Uint16Var(&opts.RoleMetrics.FirstPort, "role-metrics-port", 0, "first of the `ports` on 127.0.0.1 at which the run's children serve /metrics, and with --pprof profiles (default: none)")
	hold := flags.Bool("hold", false, "keep the last cell's cluster and scheduler running for kubectl, until Ctrl-C")
	target := bindTarget(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if opts.Profile, err = loadChecked(args[0], overrides); err != nil {
			return err
		}
		for _, warning := range warnings(opts.Profile) {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s\n", warning)
		}
		for _, text := range *agents {
			role, err := parseRole("--agents", strings.TrimSpace(text))
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			opts.Agents.Roles = append(opts.Agents.Roles, role)
		}
		if opts.RoleMetrics.FirstPort != 0 {
			opts.RoleMetrics.Pprof, metrics.Pprof = metrics.Pprof, metrics.Pprof && metrics.Listen != ""
		}
		observer, err := observe.Start(metrics)
		if err != nil {
			return err
		}
		defer observer.Close()
		observer.Ready()
		if target.typed {
			if len(opts.Services.Etcd.Endpoints) > 0 || opts.Services.NATS.URL != "" {
				return cli.WithCode(cli.BadInput, errors.New("--kubeconfig names a server that has its own storage: leave out --etcd and --nats, and their variables"))
			}
			if *hold {
				return cli.WithCode(cli.BadInput, errors.New("--hold is for a cluster that the run starts itself: leave out --hold or --kubeconfig"))
			}
			if opts.Server, err = target.connect(cmd.Context()); err != nil {
				return err
			}
		}
		opts.Command, opts.Progress = invocation(cmd, args), cmd.ErrOrStderr()
		return runAndShow(cmd, opts, *hold)
	}
	return cmd
}

func runAndShow(cmd *cobra.Command, opts runner.Options, hold bool) error {
	var dir string
	show := sync.OnceValue(func() error { return conclude(cmd.OutOrStdout(), dir) })
	if hold {
		opts.Hold = func(saved, kubeconfig string) {
			dir = saved
			_ = show() // Its error ends the command, after the hold.
			fmt.Fprintf(cmd.ErrOrStderr(), "\nThe last cell's cluster stays up until Ctrl-C. In another terminal:\n  export KUBECONFIG='%s'\n", strings.ReplaceAll(kubeconfig, "'", `'\''`))
		}
	}
	dir, err := runner.Run(cmd.Context(), opts)
	if dir == "" {
		return err
	}
	if conclusion := show(); err == nil {
		return conclusion
	}
	return fmt.Errorf("%w; the finished ones are in %s", err, dir)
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

// conclude shows the result as it was saved, and fails if a cell is invalid.
func conclude(out io.Writer, dir string) error {
	folder, err := result.Open(dir)
	if err != nil {
		return err
	}
	fmt.Fprintln(out)
	if err := report.WriteTable(out, folder); err != nil {
		return err
	}
	page, err := report.Render(folder)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nReport: %s\n", page)
	invalid := 0
	for _, cell := range folder.Cells {
		if !cell.Valid {
			invalid++
		}
	}
	if invalid > 0 {
		return cli.WithCode(cli.Invalid, fmt.Errorf("%d of %d cells are invalid", invalid, len(folder.Cells)))
	}
	return nil
}
