package reply

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// recommendFlags are as typed, and empty if not given.
type recommendFlags struct {
	format, p99, rate, current string
	allowances                 []string
}

// RecommendCommand is "report recommend".
func RecommendCommand() *cobra.Command {
	var flags recommendFlags
	command := &cobra.Command{
		Use:   "recommend DIR",
		Short: "Name a percentageOfNodesToScore for each cluster size: exit 0 with an answer, 3 if none meets the limits, 4 if it cannot tell",
		Example: `  report recommend results/mine
  report recommend results/mine --p99 100ms --allow scoreLost=0.5% --allow nodesUsed=10% --current 30`,
		Args: OneFolder,

		ValidArgsFunction: complete.Args(1, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := map[string]func(io.Writer, tuning) error{"table": writeTuning, "json": writeTuningJSON}[flags.format]
			if write == nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--output %q is not a format: give table or json", flags.format))
			}
			t, err := flags.tune(args[0])
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			if err := write(cmd.OutOrStdout(), t); err != nil || t.outcome() == block.Finding {
				return err
			}
			return cli.WithCode(t.outcome().ExitCode(), errors.New(map[block.Outcome]string{
				block.Failed: "in at least one case, no setting meets the limits", block.Inconclusive: "the recommendation is inconclusive, at least in part"}[t.outcome()]))
		},
	}
	defaults, set := recommend.DefaultLimits(), command.Flags()
	set.StringVar(&flags.p99, "p99", "", fmt.Sprintf("the `latency` that p99 must stay under, or none (default %gms, where the run has a fixed rate)", defaults.P99Ms))
	set.StringVar(&flags.rate, "p99-rate", "", "the fixed `rate` at which p99 is judged (default the highest that some setting kept up with)")
	set.StringArrayVar(&flags.allowances, "allow", nil, fmt.Sprintf("how much worse than at 100%% a figure of quality may be, as `FIGURE=N%%` or FIGURE=none; may be repeated (default %s)", defaults.Quality[0]))
	set.StringVar(&flags.current, "current", "", "the `percentage` in use now (default the run's configuration's, or 0)")
	set.StringVarP(&flags.format, "output", "o", "table", "table or json")
	complete.Flag(command, "output", complete.OneOf("table", "json"))
	return command
}

func (flags recommendFlags) tune(dir string) (tuning, error) {
	limits, limitsErr := flags.limits()
	current, currentErr := flags.currentPercentage()
	f, err := result.Open(dir)
	if err := errors.Join(limitsErr, currentErr, err); err != nil {
		return tuning{}, err
	}
	settings, err := f.Settings()
	if err != nil {
		return tuning{}, err
	}
	t := tune(f, settings, limits, current)
	if limits.Rate != sweep.Max && !slices.Contains(t.fixedRates(), limits.Rate) {
		return t, fmt.Errorf("--p99-rate %s: the run has no cell at that rate; its fixed rates are [%s]", limits.Rate, commaList(t.fixedRates()))
	}
	// Advice against a guessed current setting could be wrong, and its snippet would lack the user's profiles.
	return t, t.unreadable
}

func (flags recommendFlags) limits() (recommend.Limits, error) {
	limits := recommend.DefaultLimits()
	var problems []error
	switch flags.p99 {
	case "":
	case "none":
		limits.P99Ms = 0
	default:
		r, err := metric.Parse("p99<" + flags.p99)
		if err != nil || r.Op != metric.Below || r.Limit == 0 {
			problems = append(problems, fmt.Errorf("--p99 %q: give a latency above 0 with its unit, such as 100ms or 1s, or none", flags.p99))
		}
		limits.P99Ms, limits.P99Required = r.Limit, true
	}
	if flags.rate != "" {
		var err error
		if limits.Rate, err = sweep.ParseRate(flags.rate); err != nil || limits.Rate == sweep.Max {
			problems = append(problems, fmt.Errorf("--p99-rate %q: give one of the run's fixed rates, since p99 means nothing at rate max", flags.rate))
		}
	}
	for _, text := range flags.allowances {
		allowance, err := recommend.ParseAllowance(text)
		if err != nil {
			problems = append(problems, fmt.Errorf("--allow %w", err))
			continue
		}
		limits.Allow(allowance)
	}
	return limits, errors.Join(problems...)
}

func (flags recommendFlags) currentPercentage() (*int, error) {
	switch flags.current {
	case "":
		return nil, nil
	case "default":
		return new(0), nil
	}
	percentage, err := strconv.Atoi(strings.TrimSuffix(flags.current, "%"))
	if err != nil || percentage < 0 || percentage > 100 {
		return nil, fmt.Errorf("--current %q: give a whole number from 0 to 100, where 0 is the default", flags.current)
	}
	return &percentage, nil
}

func writeTuning(w io.Writer, t tuning) error {
	var out strings.Builder
	block.Paragraph(&out, "", t.limitsNote()+" "+t.currentNote())
	for _, gap := range t.gaps() {
		block.Paragraph(&out, "! ", gap)
	}
	for _, advice := range t.advice {
		a, err := t.answer(advice)
		if err != nil {
			return err
		}
		block.WriteAnswers(&out, a)
		// Commands stay on one line, to be pasted.
		for _, command := range t.commands(advice) {
			out.WriteString("    " + command + "\n")
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
