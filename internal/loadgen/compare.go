package loadgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/answers/compare"
	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/report/reply"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
)

// comparison is loadgen compare's flags.
type comparison struct {
	reply.ComparisonFlags
	sides     [2]profile.Side
	budget    time.Duration
	overrides func() (profile.Overrides, error)
	run       *runFlags
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare PROFILE",
		Short: "Run two schedulers in turns: exit 0 if a slowdown is ruled out, 3 for a regression, 4 if it cannot tell",
		Example: `  loadgen compare ci --base-binary ./old/schedworker --new-binary ./schedworker
  loadgen compare ci --scheduler kube-scheduler --pods 200 --base-config old.yaml --new-config new.yaml
  loadgen compare ci --new-config new.yaml --figure podsPerSecond,nodesExaminedPerPod --tolerance 5% --budget 20m`,
		Args: cobra.ExactArgs(1),

		ValidArgsFunction: complete.Args(1, complete.Profiles),
	}
	flags := cmd.Flags()
	c := &comparison{overrides: bindOverrides(cmd), run: bindRunFlags(cmd)}
	c.Bind(cmd)
	for i, side := range sideNames {
		flags.StringVar(&c.sides[i].Config, side+"-config", "", "KubeSchedulerConfiguration `file` of the "+side+" side; the word default stands for none")
		flags.StringVar(&c.sides[i].Binary, side+"-binary", "", "`path` of the "+side+" side's build of kube-scheduler or schedworker")
	}
	flags.DurationVar(&c.budget, "budget", 10*time.Minute, "`time` within which the command ends")
	flags.Lookup("repeats").Usage = fmt.Sprintf("greatest `number` of pairs for a setting (default %d)", compare.MostPairs)
	cmd.RunE = c.execute
	return cmd
}

func (c *comparison) execute(cmd *cobra.Command, args []string) error {
	if c.budget <= 0 {
		return cli.WithCode(cli.BadInput, fmt.Errorf("--budget: %v leaves no time: give more, such as 10m", c.budget))
	}
	// The rest is for stopping a cell and drawing the report.
	deadline := time.Now().Add(c.budget - min(c.budget/3, 3*time.Second+c.budget/50))
	outer := cmd.Context()
	if err := c.prepare(outer, args[0], deadline); err != nil {
		return cli.WithCode(cli.BadInput, err)
	}
	// A pair is started only if it should end in time. This is for one that does not.
	ctx, cancel := context.WithDeadline(outer, deadline)
	defer cancel()
	cmd.SetContext(ctx)
	dir, err := c.run.execute(cmd, args)
	if ctx.Err() != nil && outer.Err() == nil {
		err = nil
	}
	if dir == "" {
		return cmp.Or(err, cli.WithCode(cli.Invalid, fmt.Errorf("the comparison is inconclusive: no cell ended within %v, and several pairs are needed: raise --budget, or lower --pods", c.budget)))
	}
	return cmp.Or(err, c.conclude(cmd, dir))
}

// prepare gives the run its profile and its study.
func (c *comparison) prepare(ctx context.Context, nameOrPath string, deadline time.Time) error {
	question, questionErr := c.Question()
	overrides, flagErr := c.overrides()
	mostPairs := *cmp.Or(overrides.Repeats, new(compare.MostPairs))
	if mostPairs < 1 || mostPairs > compare.MostPairs {
		flagErr = errors.Join(flagErr, fmt.Errorf("--repeats: %d is out of range: give 1 to %d", mostPairs, compare.MostPairs))
	}
	if err := errors.Join(questionErr, flagErr, identify(ctx, &c.sides)); err != nil {
		return err
	}
	sides, err := profile.LoadSides(nameOrPath, overrides, c.sides)
	if err == nil {
		err = scenario.Check(sides.Profile)
	}
	if err != nil {
		return err
	}
	asked := result.Comparison{
		Base: describeSide(c.sides[0], sides.Cells[0]), New: describeSide(c.sides[1], sides.Cells[1]),
		Tolerance: question.Tolerance, Figures: question.Figures, BudgetSeconds: c.budget.Seconds(),
	}
	for i, base := range sides.Cells[0] {
		asked.Pairings = append(asked.Pairings, result.Pairing{Base: base, New: sides.Cells[1][i]})
	}
	c.run.Profile = sides.Profile
	// The time is better spent on more pairs.
	c.run.NoQuality = !slices.ContainsFunc(metric.All(), func(m metric.Metric) bool {
		return m.Kind == metric.Quality && slices.Contains(question.Figures, m.Name)
	})
	c.run.Study, err = compare.NewStudy(asked, mostPairs, deadline)
	return err
}

// conclude answers from the result as it was saved.
func (c *comparison) conclude(cmd *cobra.Command, dir string) error {
	folder, err := result.Open(dir)
	if err != nil {
		return err
	}
	r, err := compare.Paired(folder)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	verdict := c.Conclude(cmd.OutOrStdout(), r)
	page, err := report.Render(folder)
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "\nReport: %s\n", page)
	}
	return errors.Join(verdict, err)
}
