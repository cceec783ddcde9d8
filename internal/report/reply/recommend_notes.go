package reply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/kubescheduler"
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
	if a.Verdict != recommend.RateLimited && a.AllAtClientLimit() {
		note := fmt.Sprintf("Every setting measured reached the client rate limit of %s requests a second.", human.Exact(a.ClientQPS))
		if a.Full() == nil {
			note += " 100% was not measured, and may be slower."
		}
		notes = append(notes, note)
	}
	if others := t.configs.Unmeasured(a.Config); len(others) > 0 && a.Choice != nil && t.isKubeScheduler(a) {
		notes = append(notes, human.Clean("The snippet leaves alone the profiles that no workload used: "+strings.Join(others, ", ")+"."))
	}
	notes = slices.Concat(notes, t.measurementNotes(a), t.schedulerNotes(a))
	if advice, _ := t.next(a); advice != "" {
		notes = append(notes, "Next: "+advice)
	}
	return notes
}

func (t tuning) settingsOf(a recommend.Advice) []result.Setting {
	return slices.DeleteFunc(slices.Clone(t.settings), func(s result.Setting) bool { return s.Variant() != a.Variant() || s.Nodes != a.Nodes })
}

// measurementNotes pass on what the cells say against their own figures.
func (t tuning) measurementNotes(a recommend.Advice) (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, s := range t.settingsOf(a) {
		if q := s.Quality(); q != nil {
			for _, caveat := range q.Caveats {
				add("Quality: " + human.Sentence(caveat))
			}
		}
		if slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return c.Moving.Eventful() }) {
			add("The cluster changed during the storm, so speed and p99 include waits for nodes and work on other pods, and the size is the one it began with. Confirm the advice on a cluster that stands still.")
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
