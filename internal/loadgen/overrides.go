package loadgen

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// bindOverrides adds the flags that replace a profile's settings. The function
// that it returns reads them: with an error, it still gives those that it could.
//
// They are all text to pflag, which would stop at the first problem and read 010 as 8.
func bindOverrides(cmd *cobra.Command) func() (profile.Overrides, error) {
	flags := cmd.Flags()
	flags.String("pods", "", "measured pods in each cell: this `number` replaces load.pods and load.duration")
	flags.String("repeats", "", "`number` of times to run each setting")
	flags.String("seed", "", "`number` that decides the order and the times of the pods")
	flags.StringSlice("nodes", nil, "cluster `sizes` to sweep, such as 500,5000")
	flags.StringSlice("percentage", nil, "`values` of percentageOfNodesToScore to sweep, such as 0,5,100 (0 is the adaptive default)")
	flags.StringSlice("rate", nil, "arrival `rates` to sweep, in pods a second or max, such as 1000,max")
	flags.StringSlice("workers", nil, "`numbers` of scheduler workers to sweep, such as 1,4")
	flags.StringSlice("sharing", nil, "`ways` for workers to share the nodes, to sweep: shared, shard")
	flags.StringSlice("best-of", nil, "`numbers` of best nodes among which a worker draws one, to sweep, such as 1,16 (0 is the worker's default)")
	flags.StringSlice("staleness", nil, "`delays` of a worker's view of the cluster to sweep, such as 0s,50ms")
	flags.StringSlice("check", nil, "`states` of the API server's check of bindings to sweep: on, off")
	flags.StringSlice("fullness", nil, "`percentages` of the scarcest resource that are taken when the storm ends, to sweep, such as 50,95 (0 adds no pods)")
	flags.String("generators", "", "`number` of processes that publish the pods; with 0, the coordinator does")
	flags.StringSlice("scheduler", nil, "`names` of schedulers to sweep ("+sweep.Schedworker+", "+sweep.KubeScheduler+")")
	flags.StringSlice("config", nil, "KubeSchedulerConfiguration `files` to sweep; the word default stands for none")
	events := flags.Bool("events", false, "have the scheduler write events; replaces scheduler.events")
	kubelets := flags.Bool("kubelets", false, "run bound pods on synthetic kubelets, and measure their start-up; replaces the profile's choice")
	flags.StringSlice("scheduler-binary", nil, "`paths` of kube-scheduler builds to sweep, in place of the one on PATH")
	complete.Flag(cmd, "scheduler", complete.ListOf(sweep.Schedworker, sweep.KubeScheduler))
	complete.Flag(cmd, "sharing", complete.ListOf(profile.Sharings...))
	complete.Flag(cmd, "check", complete.ListOf("on", "off"))
	complete.Flag(cmd, "rate", complete.ListOf(sweep.Max.String()))

	return func() (profile.Overrides, error) {
		r := &flagReader{flags: flags}
		overrides := profile.Overrides{
			Pods:        readOne(r, "pods", parseWhole),
			Repeats:     readOne(r, "repeats", parseWhole),
			Seed:        readOne(r, "seed", parseSeed),
			Nodes:       readList(r, "nodes", parseWhole),
			Percentages: readList(r, "percentage", parsePercentage),
			Rates:       readList(r, "rate", sweep.ParseRate),
			Workers:     readList(r, "workers", parseWhole),
			Schedulers:  readList(r, "scheduler", asText),
			Binaries:    readList(r, "scheduler-binary", asText),
			Configs:     readList(r, "config", asText),
			Generators:  readOne(r, "generators", parseWhole),
			RaceAxes: profile.RaceAxes{
				Sharing:   readList(r, "sharing", asText),
				BestOf:    readList(r, "best-of", parseWhole),
				Staleness: readList(r, "staleness", parseDelay),
				Check:     readList(r, "check", parseOnOff),
				Fullness:  readList(r, "fullness", parsePercentage),
			},
		}
		if flags.Changed("events") {
			overrides.Events = events
		}
		if flags.Changed("kubelets") {
			overrides.Kubelets = kubelets
		}
		return overrides, errors.Join(r.problems...)
	}
}

// loadChecked returns a profile whose every cell can be built, or all problems as bad input.
func loadChecked(nameOrPath string, readOverrides func() (profile.Overrides, error)) (*profile.Profile, error) {
	overrides, flagErr := readOverrides()
	p, err := profile.Load(nameOrPath, overrides)
	if err = errors.Join(flagErr, err); err == nil {
		err = scenario.Check(p)
	}
	if err == nil {
		return p, nil
	}
	if strings.Contains(err.Error(), "\n") {
		err = fmt.Errorf("cannot use %s:\n%w", nameOrPath, err)
	}
	return nil, cli.WithCode(cli.BadInput, err)
}

type flagReader struct {
	flags    *pflag.FlagSet
	problems []error
}

func readOne[T any](r *flagReader, name string, parse func(string) (T, error)) *T {
	if !r.flags.Changed(name) {
		return nil
	}
	if values := parseAll(r, name, []string{r.flags.Lookup(name).Value.String()}, parse); values != nil {
		return &values[0]
	}
	return nil
}

func readList[T any](r *flagReader, name string, parse func(string) (T, error)) []T {
	if !r.flags.Changed(name) {
		return nil
	}
	return parseAll(r, name, r.flags.Lookup(name).Value.(pflag.SliceValue).GetSlice(), parse)
}

// parseAll returns nil if any of the texts is a problem.
func parseAll[T any](r *flagReader, name string, texts []string, parse func(string) (T, error)) []T {
	values := make([]T, 0, len(texts))
	for _, text := range texts {
		if value, err := parse(strings.TrimSpace(text)); err != nil {
			r.problems = append(r.problems, fmt.Errorf("--%s: %w", name, err))
		} else {
			values = append(values, value)
		}
	}
	if len(values) < len(texts) {
		return nil
	}
	return values
}

func asText(text string) (string, error) { return text, nil }

func parseWhole(text string) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is far out of range: give a smaller number", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a whole number: give digits only", text)
	case len(text) > 1 && text[0] == '0':
		return 0, fmt.Errorf("%q has a leading zero: a comma separates values, so write numbers without thousands separators", text)
	}
	return n, nil
}

func parsePercentage(text string) (int, error) { return parseWhole(strings.TrimSuffix(text, "%")) }

func parseDelay(text string) (metav1.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		return metav1.Duration{}, fmt.Errorf("%q is not a duration: give one with its unit, such as 50ms", text)
	}
	return metav1.Duration{Duration: d}, nil
}

func parseOnOff(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "on", "true":
		return true, nil
	case "off", "false":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither on nor off", text)
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a seed: give a whole number from 0 to 2^64-1", text)
	}
	return seed, nil
}
