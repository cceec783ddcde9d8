package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/answers/compare"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// ComparisonFlags are those that report compare and loadgen compare share.
type ComparisonFlags struct {
	tolerance, format string
	figures           []string
}

// Bind adds the flags.
func (c *ComparisonFlags) Bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.tolerance, "tolerance", "10%", "`percentage` by which a figure may get worse")
	flags.StringSliceVar(&c.figures, "figure", nil, "`names` of the figures to compare, as in report gate (default: podsPerSecond at rate max, p99 at a fixed rate)")
	flags.StringVarP(&c.format, "output", "o", "table", "table or json")
	complete.Flag(cmd, "figure", complete.ListOf(figureNames()...))
	complete.Flag(cmd, "output", complete.OneOf("table", "json"))
}

// Question reads the flags.
func (c *ComparisonFlags) Question() (compare.Question, error) {
	tolerance, err := compare.ParseTolerance(c.tolerance)
	if err != nil {
		err = fmt.Errorf("--tolerance: %w", err)
	}
	if c.format != "table" && c.format != "json" {
		err = errors.Join(err, fmt.Errorf("--output %q is not a format: give table or json", c.format))
	}
	return compare.Question{Tolerance: tolerance, Figures: c.figures}, cli.WithCode(cli.BadInput, err)
}

// Conclude writes the answer, and fails with its exit code unless it is a pass.
func (c *ComparisonFlags) Conclude(w io.Writer, r compare.Result) error {
	var out strings.Builder
	if c.format == "json" {
		text, err := json.MarshalIndent(r, "", "  ")
		if err != nil {
			return err
		}
		out.WriteString(string(text) + "\n")
	} else {
		block.WriteAnswers(&out, comparisonAnswer(r))
	}
	if _, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n")); err != nil || r.Verdict == compare.Pass {
		return err
	}
	return cli.WithCode(comparisonOutcomes[r.Verdict].ExitCode(), errors.New(map[compare.Verdict]string{
		compare.Regression: "the new side is worse", compare.Inconclusive: "the comparison is inconclusive"}[r.Verdict]))
}

// CompareCommand is "report compare".
func CompareCommand() *cobra.Command {
	var flags ComparisonFlags
	command := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Compare two results: exit 0 if a slowdown is ruled out, 3 for a regression, 4 if it cannot tell",
		Example: `  report compare results/main results/patch
  report compare results/main results/patch --figure nodesExaminedPerPod,etcdWritesPerPod --tolerance 2%`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("compare takes two result folders, and got %s", human.Plural(len(args), "argument"))
			}
			return nil
		},
		ValidArgsFunction: complete.Args(2, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			question, err := flags.Question()
			base, baseErr := result.Open(args[0])
			next, newErr := result.Open(args[1])
			if err := errors.Join(err, baseErr, newErr); err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			r, err := compare.Folders(base, next, question)
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			return flags.Conclude(cmd.OutOrStdout(), r)
		},
	}
	flags.Bind(command)
	return command
}
