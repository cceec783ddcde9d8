package loadgen

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/report/reply"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

func capacityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity PROFILE --slo OBJECTIVE",
		Short: "Find the highest arrival rate that holds a latency objective: exit 3 if none does, 4 if undecided",
		Example: `  loadgen capacity basic --slo 'p99<100ms'
  loadgen capacity basic --slo 'p99<1s' --nodes 500,5000 --fullness 80 --scheduler kube-scheduler`,
		Args: cobra.ExactArgs(1),

		ValidArgsFunction: complete.Args(1, complete.Profiles),
	}
	flags := cmd.Flags()
	overrides := bindOverrides(cmd)
	run := bindRunFlags(cmd)
	var request capacity.Request
	objective := flags.String("slo", "", "the `objective` to hold, such as 'p99<100ms'")
	flags.DurationVar(&request.Trial, "trial", 0, "least `time` for which a trial offers pods (default: load.duration but at least 2s, or 3s without one)")
	flags.DurationVar(&request.Budget, "budget", 10*time.Minute, "`time` after which no more trials run")
	flags.Float64Var(&request.MinRate, "min-rate", 20, "lowest `rate` to try, in pods a second")
	format := flags.StringP("output", "o", "table", "table or json")
	complete.Flag(cmd, "output", complete.OneOf("table", "json"))
	for _, name := range chosenBySearch {
		flags.Lookup(name).Hidden = true
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		write := map[string]func(io.Writer, *result.Folder) error{"table": reply.WriteCapacity, "json": reply.WriteCapacityJSON}[*format]
		if write == nil {
			return cli.WithCode(cli.BadInput, fmt.Errorf("--output %q is not a format: give table or json", *format))
		}
		if err := readCapacityRequest(cmd, *objective, &request); err != nil {
			return cli.WithCode(cli.BadInput, err)
		}
		request.ExistingServer = run.target.typed
		var study *capacity.Study
		if run.Profile, study, err = loadForCapacity(args[0], overrides, request); err != nil {
			return cli.WithCode(cli.BadInput, err)
		}
		run.Study = study
		dir, err := run.execute(cmd, args)
		if dir == "" {
			return err
		}
		if conclusion := concludeCapacity(cmd, dir, write); err == nil {
			return conclusion
		}
		return fmt.Errorf("%w; the finished ones are in %s", err, dir)
	}
	return cmd
}

var chosenBySearch = []string{"rate", "pods", "repeats"}

func readCapacityRequest(cmd *cobra.Command, objective string, r *capacity.Request) (err error) {
	for _, name := range chosenBySearch {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("the search chooses --%s: leave it out; --trial, --min-rate and --budget steer the search", name)
		}
	}
	_, rateErr := sweep.ParseRate(fmt.Sprint(r.MinRate))
	switch {
	case objective == "":
		return errors.New("capacity needs an objective: add --slo 'p99<100ms', with the quotes")
	case cmd.Flags().Changed("trial") && (r.Trial < time.Second || r.Trial > time.Hour):
		return fmt.Errorf("--trial %v is out of range: give 1s to 1h", r.Trial)
	case rateErr != nil:
		return fmt.Errorf("--min-rate %v is out of range: give pods a second, from 0.01", r.MinRate)
	}
	if r.Objective, err = capacity.ParseObjective(objective); err != nil {
		return fmt.Errorf("--slo %w", err)
	}
	return nil
}

// loadForCapacity checks that the cells can be built only once they have the load of a trial.
func loadForCapacity(nameOrPath string, readOverrides func() (profile.Overrides, error), r capacity.Request) (*profile.Profile, *capacity.Study, error) {
	overrides, flagErr := readOverrides()
	p, err := profile.Load(nameOrPath, overrides)
	if err := errors.Join(flagErr, err); err != nil {
		return nil, nil, err
	}
	p.Load.Warmup = residents(p)
	study, err := capacity.NewStudy(p, r)
	if err != nil {
		return nil, nil, err
	}
	return p, study, scenario.Check(p)
}

func concludeCapacity(cmd *cobra.Command, dir string, write func(io.Writer, *result.Folder) error) error {
	folder, err := result.Open(dir)
	if err != nil {
		return err
	}
	if err := write(cmd.OutOrStdout(), folder); err != nil {
		return err
	}
	page, err := report.Render(folder)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nReport: %s\n", page)
	answer, err := capacity.Of(folder.Run, folder.Cells)
	switch {
	case err != nil:
		return err
	case answer.Verdict() == capacity.None:
		return cli.WithCode(cli.No, errors.New("no rate holds the objective"))
	case answer.Verdict() == capacity.Undecided:
		return cli.WithCode(cli.Invalid, errors.New("the search is undecided"))
	}
	return nil
}
