package report

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/report/reply"
	"github.com/podstorm/podstorm/internal/result"
)

// Command returns the report command.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "report",
		Short: "Show, plot, gate and export the results of a Podstorm run",
		Example: `  report show results/mine
  report gate results/mine --require 'p99<50ms'
  report compare results/main results/patch`,
	}
	root.AddCommand(showCommand(), renderCommand(), reply.RecommendCommand(), reply.GateCommand(), reply.CompareCommand(), exportCommand())
	return complete.Install(root)
}

func showCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "show DIR",
		Short: "Print a result folder as a table, or every cell as JSON",
		Example: `  report show results/mine
  report show results/mine -o json | jq '.cells[].podsPerSecond'`,
		Args: reply.OneFolder,

		ValidArgsFunction: complete.Args(1, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := map[string]func(io.Writer, *result.Folder) error{"table": WriteTable, "json": WriteJSON}[format]
			if write == nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--output %q is not a format: give table or json", format))
			}
			return withFolder(args[0], func(f *result.Folder) error { return write(cmd.OutOrStdout(), f) })
		},
	}
	command.Flags().StringVarP(&format, "output", "o", "table", "table or json")
	complete.Flag(command, "output", complete.OneOf("table", "json"))
	return command
}

func renderCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "render DIR",
		Short:   "Write report.html and plots/ into a result folder, and print the page's path",
		Example: "  report render results/mine",
		Args:    reply.OneFolder,

		ValidArgsFunction: complete.Args(1, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withFolder(args[0], func(f *result.Folder) error {
				path, err := Render(f)
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
				}
				return err
			})
		},
	}
}

// withFolder presents the intact cells of a damaged folder and then fails, so
// that a script does not take them for the whole result.
func withFolder(dir string, present func(*result.Folder) error) error {
	f, err := result.Open(dir)
	if err != nil {
		return cli.WithCode(cli.BadInput, err)
	}
	if err := present(f); err != nil {
		return err
	}
	return cli.WithCode(cli.BadInput, errors.Join(f.Problems...))
}
