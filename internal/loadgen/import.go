package loadgen

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/importer"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Make a profile from a cluster, a scheduler_perf workload or a trace",
		Example: `  loadgen import snapshot --kubeconfig ~/.kube/config --out mine.yaml
  loadgen import scheduler-perf performance-config.yaml --workload SchedulingBasic/500Nodes --out basic-500.yaml
  loadgen import trace pods.csv --out replay.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cli.WithCode(cli.BadInput, errors.New("say what to import: snapshot, scheduler-perf or trace"))
		},
	}
	cmd.AddCommand(importSnapshotCommand(), importSchedPerfCommand(), importTraceCommand())
	return cmd
}

// conversion reads an import's input. It gives its errors their exit codes.
type conversion func(*importer.Output) (importer.Draft, error)

// bindImport adds --out and --force. The function that it returns converts, saves and tells the user.
func bindImport(cmd *cobra.Command) func(conversion) error {
	path := cmd.Flags().String("out", "", "`file` to write the profile to")
	force := cmd.Flags().Bool("force", false, "replace that file even if it is not an unedited import")

	return func(convert conversion) error {
		if *path == "" {
			return cli.WithCode(cli.BadInput, errors.New("--out is missing: name the profile to write, such as --out mine.yaml"))
		}
		out, err := importer.Open(*path, *force)
		if err != nil {
			return cli.WithCode(cli.BadInput, err)
		}
		defer out.Discard()
		draft, err := convert(out)
		if err = cmp.Or(err, cmd.Context().Err()); err != nil {
			return err
		}
		p, err := out.Save(draft)
		if errors.Is(err, importer.ErrUnusable) {
			return cli.WithCode(cli.BadInput, err)
		} else if err != nil {
			return err
		}
		for _, note := range draft.Notes {
			fmt.Fprintln(cmd.ErrOrStderr(), "Note:", human.Clean(note))
		}
		for _, warning := range warnings(p) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s.\n", human.Clean(warning))
		}
		runnable := *path
		if filepath.Ext(runnable) == "" && filepath.Base(runnable) == runnable { // A built-in's name would win.
			runnable = "./" + runnable
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Next: %s\n", *path, human.CommandLine([]string{"loadgen", "run", runnable}))
		return nil
	}
}
