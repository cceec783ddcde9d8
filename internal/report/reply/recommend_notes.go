package reply

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func (t tuning) notes(a recommend.Advice) (notes []string) {
	if a.Verdict != recommend.SmallCluster && a.Doubt != recommend.TooFewRepeats {
		for _, o := range a.Options {
			if len(o.Why) > 0 {
				notes = append(notes, human.Percentage(o.Percentage)+": "+human.Sentence(o.Why...))
			}
		}
	}
	if len(a.Rivals) > 0 {
		notes = append(notes, "Also within the limits, and not shown to be slower: "+optionNames(a.Rivals)+".")
	}
	if a.Choice != nil && t.uncheckedP99(a) {
		notes = append(notes, "p99 was not checked, since the run has no fixed rate.")
	}
	notes = slices.Concat(notes, t.measurementNotes(a), t.schedulerNotes(a))
	if advice, _ := t.next(a); advice != "" {
		notes = append(notes, "Next: "+advice)
	}
	return notes
}

// measurementNotes pass on what the cells say against their own figures.
func (t tuning) measurementNotes(a recommend.Advice) (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, s := range t.settings {
		if s.Variant() != a.Variant() || s.Nodes != a.Nodes {
			continue
		}
		if q := s.Quality(); q != nil {
			for _, caveat := range q.Caveats {
				add("Quality: " + human.Sentence(caveat))
			}
		}
		if limit, elsewhere := s.RateSetElsewhere(); elsewhere && limit != result.LimitClient {
			add("In some settings the rate was set not by the search but by: " + limit.Label() + ". The gains may differ on your control plane.")
		}
	}
	return notes
}

func (t tuning) schedulerNotes(a recommend.Advice) []string {
	if a.Scheduler == sweep.Schedworker {
		return []string{"This is no advice about kube-scheduler: schedworker's placement quality carries over to it, and its speed and p99 do not. The last command below measures kube-scheduler."}
	}
	if !t.isKubeScheduler(a) {
		return []string{"This holds for " + a.Scheduler + " alone, and is no advice about kube-scheduler."}
	}
	if a.ClientQPS > 0 && a.ClientQPS <= kubescheduler.DefaultQPS {
		return nil
	}
	held := slices.DeleteFunc(slices.Clone(a.Options), func(o *recommend.Option) bool { return o.PodsPerSecond < kubescheduler.DefaultQPS })
	limit := fmt.Sprintf("The run lifted or raised kube-scheduler's client limit. At its default of %d requests a second, ", kubescheduler.DefaultQPS)
	switch {
	case len(held) < 2:
		return nil
	case len(held) == len(a.Options):
		return []string{limit + "all these settings sustain the same rate, and sampling gains no throughput: check your clientConnection.qps first."}
	}
	return []string{limit + "these sustain the same rate: " + optionNames(held) + "."}
}

// next says what to do about an answer that names no setting, with the flags of a run that would help.
func (t tuning) next(a recommend.Advice) (advice string, flags []string) {
	repeats := func(n int) []string { return []string{"--repeats", strconv.Itoa(n)} }
	switch a.Verdict {
	case recommend.RateLimited:
		return "raise clientConnection.qps and burst, or lift the limit with qps: -1, and run again. Until then, sampling gains no throughput, and 100 places best.", nil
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
		return "run the profile again with this version of Podstorm, and limit only figures that report show has for it.", []string{}
	case recommend.NoP99:
		advice = fmt.Sprintf("run a fixed rate that the scheduler keeps up with, with %d pods or more in each cell; or give --p99 none.", result.SamplesNeeded(99))
		if slowest := a.Options[len(a.Options)-1].PodsPerSecond; slowest > 0 {
			flags = []string{"--rate", fmt.Sprintf("%d,max", max(1, int(slowest/2)))}
		}
		return advice, flags
	case recommend.UnclearLimits:
		return "narrow the intervals, or move a limit away from the figure that straddles it.", repeats(3 * a.Repeats)
	case recommend.Overlap:
		return "stay with the current setting, which meets the limits. Three times the repeats would about halve the intervals.", repeats(3 * a.Repeats)
	}
	return "", nil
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
	lacksSettings := a.Current == nil || a.Options[len(a.Options)-1].NodesSought < a.Nodes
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
		commands = append(commands, run("--scheduler", sweep.KubeScheduler, "--pods", strconv.Itoa(t.podsForKubeScheduler(a)), "--rate", "max", "--repeats", "5"))
	}
	return commands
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
