package loadgen

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/importer/schedperf"
	"github.com/podstorm/podstorm/internal/profile"
)

func importSchedPerfCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scheduler-perf FILE",
		Short: "Make a profile from a workload of Kubernetes' scheduler_perf, or list a file's workloads",
		Example: `  loadgen import scheduler-perf misc/performance-config.yaml
  loadgen import scheduler-perf misc/performance-config.yaml --workload SchedulingBasic/500Nodes --out basic-500.yaml`,
		Args: cobra.ExactArgs(1),

		ValidArgsFunction: complete.Args(1, complete.AnyFile),
	}
	name := cmd.Flags().String("workload", "", "the `CASE/WORKLOAD` to import; without it, they are listed")
	complete.Flag(cmd, "workload", completeWorkloads)
	save := bindImport(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := schedperf.Open(args[0])
		if err != nil {
			return cli.WithCode(cli.BadInput, err)
		}
		if *name == "" {
			if err := listWorkloads(cmd, file); err != nil || !cmd.Flags().Changed("out") {
				return err
			}
			return cli.WithCode(cli.BadInput, errors.New("nothing was written: choose one of these with --workload"))
		}
		return save(func(*importer.Output) (importer.Draft, error) {
			draft, err := file.Import(*name)
			if err != nil && strings.Contains(err.Error(), "\n") {
				err = fmt.Errorf("cannot import %s:\n%w", *name, err)
			}
			return draft, cli.WithCode(cli.BadInput, err)
		})
	}
	return cmd
}

func completeWorkloads(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if len(args) > 0 {
		if file, err := schedperf.Open(args[0]); err == nil {
			for _, name := range file.Workloads() {
				names = append(names, human.Clean(name))
			}
		}
	}
	return complete.OneOf(names...)(cmd, args, typed)
}

func listWorkloads(cmd *cobra.Command, file *schedperf.File) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, name := range file.Workloads() {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		var summary string
		if draft, err := file.Import(name); err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			summary = "cannot be imported: " + first
		} else {
			summary = sizeOfImport(draft.Profile)
		}
		fmt.Fprintf(table, "%s\t%s\n", human.Clean(name), human.Clean(summary))
	}
	return table.Flush()
}

func sizeOfImport(p *profile.Profile) string {
	measured := p.Load.Pods
	for _, workload := range p.Workloads {
		measured += workload.Pods
	}
	return human.Plural(p.Cluster.Size(), "node") + ", " + human.Plural(measured, "measured pod")
}
