package loadgen

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/result"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run PROFILE",
		Short: "Run a built-in profile or a profile file, and plot the result",
		Example: `  loadgen run quick
  loadgen run basic --pods 10000 --nodes 500,5000 --percentage 0,5,100 --rate 1000,max
  loadgen run my-profile.yaml --repeats 5 --out results/mine
  loadgen run --resume results/mine
  loadgen run basic --pods 4000 --kubeconfig test-cluster.yaml`,
		Args: cobra.MaximumNArgs(1),

		ValidArgsFunction: complete.Args(1, complete.Profiles),
	}
	flags := cmd.Flags()
	overrides := bindOverrides(cmd)
	run := bindRunFlags(cmd)
	hold := flags.Bool("hold", false, "keep the last cell's cluster and scheduler running for kubectl, until Ctrl-C")
	resume := flags.String("resume", "", "result `folder` of an interrupted run, to finish with its own profile")
	complete.Flag(cmd, "resume", complete.Results)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case *resume != "":
			run.Resume, run.Profile, err = loadUnfinished(*resume, cmd, args)
		case len(args) == 0:
			err = cli.WithCode(cli.BadInput, errors.New("run takes a profile, such as quick, or --resume and a result folder; loadgen list names the built-in profiles"))
		default:
			run.Profile, err = loadChecked(args[0], overrides)
		}
		if err != nil {
			return err
		}
		if *hold && run.target.typed {
			return cli.WithCode(cli.BadInput, errors.New("--hold is for a cluster that the run starts itself: leave out --hold or --kubeconfig"))
		}
		return runAndShow(cmd, args, run, *hold)
	}
	return cmd
}

func runAndShow(cmd *cobra.Command, args []string, run *runFlags, hold bool) error {
	var dir string
	show := sync.OnceValue(func() error { return conclude(cmd.OutOrStdout(), dir) })
	if hold {
		run.Hold = func(saved, kubeconfig string) {
			dir = saved
			_ = show() // Its error ends the command, after the hold.
			fmt.Fprintf(cmd.ErrOrStderr(), "\nThe last cell's cluster stays up until Ctrl-C. In another terminal:\n  export KUBECONFIG='%s'\n", strings.ReplaceAll(kubeconfig, "'", `'\''`))
		}
	}
	dir, err := run.execute(cmd, args)
	if dir == "" {
		return err
	}
	if conclusion := show(); err == nil {
		return conclusion
	}
	return fmt.Errorf("%w; the finished ones are in %s, and --resume runs the rest", err, dir)
}

// conclude shows the result as it was saved, and fails if a cell is invalid.
func conclude(out io.Writer, dir string) error {
	folder, err := result.Open(dir)
	if err != nil {
		return err
	}
	fmt.Fprintln(out)
	if err := report.WriteBrief(out, folder); err != nil {
		return err
	}
	page, err := report.Render(folder)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nReport: %s\n", page)
	invalid := 0
	for _, cell := range folder.Cells {
		if !cell.Valid {
			invalid++
		}
	}
	if invalid > 0 {
		return cli.WithCode(cli.Invalid, fmt.Errorf("%d of %d cells are invalid", invalid, len(folder.Cells)))
	}
	return nil
}
