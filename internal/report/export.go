package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/report/export"
	"github.com/podstorm/podstorm/internal/report/reply"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const mostOmissionsNamed = 10

// exporter writes one format, and returns what that has no place for.
type exporter func(io.Writer, *result.Folder, []result.Setting) (leftOut []string, err error)

var exportFormats = []string{"csv", "markdown", "junit", "bench", "perfdash"}

var exporters = map[string]exporter{
	"csv": func(w io.Writer, f *result.Folder, _ []result.Setting) ([]string, error) {
		return nil, export.CSV(w, f)
	},
	"markdown": func(w io.Writer, f *result.Folder, settings []result.Setting) ([]string, error) {
		_, err := io.WriteString(w, markdown(summarize(f, settings)))
		return nil, err
	},
	"junit": func(w io.Writer, f *result.Folder, settings []result.Setting) ([]string, error) {
		return nil, export.JUnit(w, f, reply.JUnitCases(f, settings))
	},
	"bench":    export.Bench,
	"perfdash": export.Perfdash,
}

func exportCommand() *cobra.Command {
	var format, file string
	var required []string
	command := &cobra.Command{
		Use:   "export DIR --format FORMAT",
		Short: "Write a result as CSV, Markdown, JUnit XML, Go benchmark text or perfdash JSON",
		Example: `  report export results/mine --format markdown >> "$GITHUB_STEP_SUMMARY"
  report export results/mine --format junit --require 'p99<50ms' --file junit.xml`,
		Args: reply.OneFolder,

		ValidArgsFunction: complete.Args(1, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := exporters[format]
			if format == "" {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--format is required: give one of %s", strings.Join(exportFormats, ", ")))
			}
			if write == nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--format %q is not a format: %s", format, yamldoc.Suggest(format, exportFormats)))
			}
			return withFolder(args[0], func(f *result.Folder) error {
				if _, err := reply.Thresholds(f, required); err != nil {
					return cli.WithCode(cli.BadInput, err)
				}
				f.Run.Thresholds = append(f.Run.Thresholds, required...)
				return exportFolder(cmd, f, write, file)
			})
		},
	}
	command.Flags().StringVar(&format, "format", "", "one of "+strings.Join(exportFormats, ", "))
	command.Flags().StringVar(&file, "file", "", "write to this `path`, replacing it, instead of to standard output")
	command.Flags().StringArrayVar(&required, "require", nil, "a `threshold` to report in markdown and junit, besides the profile's; may be repeated")
	complete.Flag(command, "format", complete.OneOf(exportFormats...))
	return command
}

func exportFolder(cmd *cobra.Command, f *result.Folder, write exporter, file string) error {
	settings, err := f.Settings()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	leftOut, err := write(&text, f, settings)
	if err != nil {
		return err
	}
	for _, what := range leftOut[:min(len(leftOut), mostOmissionsNamed)] {
		fmt.Fprintln(cmd.ErrOrStderr(), "Left out:", what)
	}
	if more := len(leftOut) - mostOmissionsNamed; more > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Left out: %d more, which --format csv shows\n", more)
	}
	if file != "" && file != "-" {
		return os.WriteFile(file, text.Bytes(), 0o666)
	}
	_, err = text.WriteTo(cmd.OutOrStdout())
	return err
}
