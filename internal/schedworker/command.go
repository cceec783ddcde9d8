// Package schedworker is the command schedworker: the scheduler, and its fit checker.
package schedworker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/worker"
)

// Command returns the root command.
func Command() *cobra.Command {
	var accessFile, config string
	var seed uint64
	var team worker.Team
	var observed observe.Settings
	cmd := &cobra.Command{
		Use:   "schedworker --kubeconfig FILE [--config FILE]",
		Short: "Schedule the pending pods of a cluster until interrupted",
		Example: `  schedworker --kubeconfig fakeapi.kubeconfig
  schedworker --kubeconfig fakeapi.kubeconfig --config packing.yaml --metrics-listen 127.0.0.1:9090
  schedworker explain --kubeconfig ~/.kube/config -f web.yaml`,
		Args: cobra.NoArgs,

		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := loadOptions(accessFile, config)
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			if team.BestOf < 0 || team.Staleness < 0 || team.Size < 0 {
				return cli.WithCode(cli.BadInput, errors.New("--best-of, --staleness and --team-size cannot be negative: use 0 for the default"))
			}
			endpoint, err := observe.Start(observed)
			if err != nil {
				return err
			}
			defer endpoint.Close()
			opts.Team, opts.Metrics, opts.Ready = team, endpoint.Registry, endpoint.Ready
			if opts.Seed = seed; !cmd.Flags().Changed("seed") {
				opts.Seed = rand.Uint64()
			}
			opts.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if err := worker.Run(cmd.Context(), opts); err != nil {
				return err
			}
			return fmt.Errorf("stopped: %w", context.Cause(cmd.Context()))
		},
	}
	cmd.Flags().StringVar(&accessFile, "kubeconfig", "", "kubeconfig `FILE` that locates the API server")
	cmd.Flags().StringVar(&config, "config", "", "KubeSchedulerConfiguration `FILE`")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "seed `N` for breaking ties between nodes (default random)")
	cmd.Flags().BoolVar(&team.Shards, "shards", false, "try this worker's share of the nodes before the rest")
	cmd.Flags().IntVar(&team.BestOf, "best-of", 0, "pick a random one of the best `K` nodes (default the best, and a shard after a conflict)")
	cmd.Flags().DurationVar(&team.Staleness, "staleness", 0, "learn of bound and deleted pods this much later, to study conflicts")
	cmd.Flags().BoolVar(&team.Unchecked, "unchecked", false, "bind without the server's check, so that workers can overfill a node")
	cmd.Flags().IntVar(&team.Size, "team-size", 0, "wait until `N` workers have joined before scheduling")
	observed.BindFlags(cmd.Flags())
	cobra.CheckErr(cmd.MarkFlagRequired("kubeconfig"))
	cmd.AddCommand(explainCommand())
	return complete.Install(cmd)
}

func loadOptions(accessFile, config string) (opts worker.Options, err error) {
	if config != "" {
		if opts.Config, err = schedconfig.LoadHonoured(config); err != nil {
			return opts, err
		}
	}
	access, err := kubeconfig.Load(accessFile, "")
	if err == nil {
		opts.REST = access.REST
	}
	return opts, err
}
