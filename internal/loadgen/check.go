package loadgen

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PROFILE",
		Short: "Validate a profile and show its cells, without running them",
		Example: `  loadgen check my-profile.yaml
  loadgen check basic --nodes 500,5000 --percentage 0,5,100
  loadgen check tuning --resolved > mine.yaml`,
		Args: cobra.ExactArgs(1),

		ValidArgsFunction: complete.Args(1, complete.Profiles),
	}
	overrides := bindOverrides(cmd)
	resolved := cmd.Flags().Bool("resolved", false, "print the profile as one file, with defaults and flags filled in, instead of its cells")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := loadChecked(args[0], overrides)
		if err != nil {
			return err
		}
		if !*resolved {
			_, err = io.WriteString(cmd.OutOrStdout(), describePlan(p))
			return err
		}
		text, err := p.Resolved()
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	}
	return cmd
}

func describePlan(p *profile.Profile) string {
	cells := p.Cells()
	settings := cells[:len(cells)/p.Repeats]

	var out strings.Builder
	fmt.Fprintf(&out, "Profile %s is valid: %s (%s, %s), seed %d.\n\n", p.Name,
		human.Plural(len(cells), "cell"), human.Plural(len(settings), "setting"), human.Plural(p.Repeats, "repeat"), p.Seed)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "scheduler\tnodes\tpercentage\tnodes sought\trate\tpods\tarrive over\t")
	for _, s := range settings {
		rate, span := "max", "-"
		if s.Rate != sweep.Max {
			rate, span = human.Exact(float64(s.Rate))+"/s", timeToOffer(p.Load.PodsAt(s.Rate), s.Rate).String()
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t\n", human.Scheduler(s), human.Count(s.Nodes), human.Percentage(s.Percentage),
			human.Count(engine.NodesSought(s.Nodes, s.Percentage)), rate, human.Count(p.Load.PodsAt(s.Rate)), span)
	}
	_ = table.Flush() // A strings.Builder does not fail.

	notes := slices.Concat(timeNotes(p, cells), movingNotes(p), trafficNotes(p), sameSearchNotes(p.Sweep))
	for _, warning := range warnings(p) {
		notes = append(notes, "Warning: "+warning+".")
	}
	if len(notes) > 0 {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(notes, "\n"))
	}
	return out.String()
}

func warnings(p *profile.Profile) []string { return slices.Concat(p.Warnings, scenario.Shortfalls(p)) }

func timeToOffer(pods int, rate sweep.Rate) time.Duration {
	return time.Duration(float64(pods) / float64(rate) * float64(time.Second)).Round(time.Millisecond)
}

func timeNotes(p *profile.Profile, cells []sweep.Point) (notes []string) {
	if p.Load.Warmup > 0 {
		notes = append(notes, fmt.Sprintf("Each cell first warms up with %s, not measured.", human.Plural(p.Load.Warmup, "pod")))
	}
	var total time.Duration
	for _, cell := range cells {
		if cell.Rate != sweep.Max {
			total += timeToOffer(p.Load.Warmup+p.Load.PodsAt(cell.Rate), cell.Rate)
		}
	}
	if total > 0 {
		notes = append(notes, fmt.Sprintf("Arrivals at fixed rates (%s) take %v in all. Set-up, audits and cells at rate max add to that.", p.Load.Arrival.Shape, total))
	} else if shape := p.Load.Arrival.Shape; shape != profile.Constant {
		notes = append(notes, fmt.Sprintf("The arrival shape (%s) has no effect at rate max.", shape))
	}
	return notes
}

// sameSearchNotes names the percentages that the scheduler cannot tell apart.
func sameSearchNotes(axes profile.Axes) (notes []string) {
	for _, nodes := range axes.Nodes {
		var order []int
		alike := map[int][]string{}
		for _, percentage := range axes.Percentages {
			sought := engine.NodesSought(nodes, percentage)
			if alike[sought] = append(alike[sought], human.Percentage(percentage)); len(alike[sought]) == 2 {
				order = append(order, sought)
			}
		}
		for _, sought := range order {
			notes = append(notes, fmt.Sprintf("At %s, these all seek %s and so measure the same: %s.",
				human.Plural(nodes, "node"), human.Count(sought), strings.Join(alike[sought], ", ")))
		}
	}
	return notes
}
