package reply

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// next says what to do about an answer that names no setting, with the flags of a run that would help.
func (t tuning) next(a recommend.Advice) (advice string, flags []string) {
	repeats := func(n int) []string { return []string{"--repeats", strconv.Itoa(n)} }
	switch a.Verdict {
	case recommend.RateLimited:
		advice = "raise clientConnection.qps and burst, or lift the limit with qps: -1, and run again. Until then, sampling gains no throughput"
		if a.Full().Standing == recommend.Meets {
			advice += ", and 100 places best"
		}
		return advice + ".", nil
	case recommend.NoneMeets:
		return "relax --p99 or --allow, or measure other percentages.", nil
	}
	switch a.Doubt {
	case recommend.SameNodes:
		return "sweep settings that differ.", percentageFlag(a, 5, 50)
	case recommend.NoRateMax:
		return "add rate max.", []string{"--rate", commaList(append(t.fixedRates(), sweep.Max))}
	case recommend.TooFewRepeats:
		return "repeat each setting.", repeats(max(5, a.Repeats+2))
	case recommend.PodsUnbound:
		return "give the cluster room for the pods, or mark the workloads that may wait with expect: wait. report show says why they waited.", nil
	case recommend.NoFullSearch:
		return "add 100%.", percentageFlag(a)
	case recommend.NoCurrent:
		return "add the current setting.", percentageFlag(a)
	case recommend.NoQuality:
		return t.nextForQuality(a)
	case recommend.NoP99:
		advice = fmt.Sprintf("run a fixed rate that the scheduler keeps up with, with %d pods or more in each cell; or give --p99 none.", result.SamplesNeeded(99))
		if slowest := a.Options[len(a.Options)-1].PodsPerSecond; slowest > 0 {
			flags = []string{"--rate", fmt.Sprintf("%d,max", max(1, int(slowest/2)))}
		}
		return advice, flags
	case recommend.UnclearLimits:
		return "narrow the intervals, or move a limit away from the figure that straddles it.", repeats(max(5, 3*a.Repeats))
	case recommend.Overlap:
		return "stay with the current setting, which meets the limits. Three times the repeats would about halve the intervals.", repeats(3 * a.Repeats)
	}
	return "", nil
}

// nextForQuality asks for another run only if that could bring the figures.
func (t tuning) nextForQuality(a recommend.Advice) (advice string, flags []string) {
	scored, nominated := false, 0
	for _, s := range t.settingsOf(a) {
		q := s.Quality()
		if q == nil {
			return "run the profile again with this version of Podstorm, and limit only figures that report show has for it.", []string{}
		}
		scored, nominated = scored || q.Choices != nil, nominated+q.Nominated
	}
	if scored {
		return "limit only figures that report show has for this run.", nil
	}
	why := "No sampled pod could be scored."
	if nominated > 0 {
		why = human.Plural(nominated, "sampled pod") + " took a nominated node, and none was scored."
	}
	return "give --allow scoreLost=none, and limit the end state, as with --allow nodesUsed=10%. " + why, nil
}

// percentageFlag sweeps those measured, the current one, 100 and more.
func percentageFlag(a recommend.Advice, more ...int) []string {
	more = append(more, a.CurrentPercentage, 100)
	for _, o := range a.Options {
		more = append(more, o.Percentage)
	}
	slices.Sort(more)
	return []string{"--percentage", commaList(slices.Compact(more))}
}

// commands are the runs that the notes call for.
func (t tuning) commands(a recommend.Advice) (commands []string) {
	lacksSettings := a.Current == nil || a.Full() == nil
	run := func(flags ...string) string {
		if lacksSettings && !slices.Contains(flags, "--percentage") {
			flags = append(flags, percentageFlag(a)...)
		}
		return human.Clean(human.CommandLine(append([]string{"loadgen", "run", filepath.Join(t.folder.Dir, "profile.yaml"), "--nodes", strconv.Itoa(a.Nodes)}, flags...)))
	}
	if _, flags := t.next(a); flags != nil {
		commands = append(commands, run(flags...))
	}
	if a.Scheduler == sweep.Schedworker {
		// kube-scheduler binds a few hundred pods a second, so schedworker's loads would swamp it.
		flags := []string{"--scheduler", sweep.KubeScheduler, "--pods", strconv.Itoa(t.podsForKubeScheduler(a)), "--rate", "max", "--repeats", "5"}
		commands = append(commands, run(append(flags, t.withoutRace()...)...))
	}
	return commands
}

// withoutRace has the flags that reset the run's axes that only schedworker has.
func (t tuning) withoutRace() (flags []string) {
	reset := func(flag, value string, departs func(sweep.Point) bool) {
		if slices.ContainsFunc(t.folder.Run.Planned, departs) {
			flags = append(flags, flag, value)
		}
	}
	reset("--workers", "1", func(p sweep.Point) bool { return p.Workers > 1 })
	reset("--sharing", "shared", func(p sweep.Point) bool { return p.Sharded })
	reset("--best-of", "0", func(p sweep.Point) bool { return p.BestOf != 0 })
	reset("--staleness", "0s", func(p sweep.Point) bool { return p.StalenessMs != 0 })
	reset("--check", "on", func(p sweep.Point) bool { return p.Unchecked })
	return flags
}

// podsForKubeScheduler is no more than the run offered, which the cluster is known to hold.
func (t tuning) podsForKubeScheduler(a recommend.Advice) int {
	offered := 1
	for _, c := range t.folder.Cells {
		if c.Nodes == a.Nodes {
			offered = max(offered, c.Pods.Offered)
		}
	}
	return min(1000, offered)
}

func (t tuning) fixedRates() (rates []sweep.Rate) {
	for _, p := range t.folder.Run.Planned {
		if p.Rate != sweep.Max && !slices.Contains(rates, p.Rate) {
			rates = append(rates, p.Rate)
		}
	}
	return rates
}

func commaList[T int | sweep.Rate](values []T) (list string) {
	for i, v := range values {
		if i > 0 {
			list += ","
		}
		list += fmt.Sprint(v)
	}
	return list
}
