// Package schedworker is the command schedworker: the scheduler, and its fit checker.
package schedworker

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/worker"
)

// Command returns the root command.
func Command() *cobra.Command {
	var accessFile, config string
	var seed uint64
	cmd := &cobra.Command{
		Use:   "schedworker --kubeconfig FILE [--config FILE]",
		Short: "Schedule the pending pods of a cluster until interrupted",
		Args:  cobra.NoArgs,

		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := loadOptions(accessFile, config)
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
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
	cobra.CheckErr(cmd.MarkFlagRequired("kubeconfig"))
	cmd.AddCommand(explainCommand())
	return cmd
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
