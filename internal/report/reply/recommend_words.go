package reply

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/sweep"
)

var doubtWords = map[recommend.Doubt]string{
	recommend.SameNodes:     "all settings seek the same number of nodes",
	recommend.NoRateMax:     "speed needs cells at rate max",
	recommend.TooFewRepeats: fmt.Sprintf("fewer than %d valid repeats", recommend.MinRepeats),
	recommend.PodsUnbound:   "every setting left pods unbound",
	recommend.NoFullSearch:  "no 100% cell to judge quality by",
	recommend.NoQuality:     "the result lacks the figures of quality",
	recommend.NoP99:         "no setting has a p99 that can be trusted",
	recommend.NoCurrent:     "the current setting was not measured",
	recommend.UnclearLimits: "unclear which settings meet the limits",
	recommend.Overlap:       "the intervals of speed overlap",
}

func adviceInBrief(a recommend.Advice) string {
	switch a.Verdict {
	case recommend.Change:
		brief := fmt.Sprintf("change %s to %s", human.Percentage(a.CurrentPercentage), human.Percentage(a.Choice.Percentage))
		if a.Current.Standing == recommend.Misses {
			brief += " to meet the limits"
		}
		return brief + ": speed " + speedupText(a.Choice.Speedup)
	case recommend.Keep:
		return "keep " + human.Percentage(a.CurrentPercentage)
	case recommend.RateLimited:
		return "irrelevant: the client rate limit sets the speed"
	case recommend.SmallCluster:
		return "irrelevant: every setting searches all nodes"
	case recommend.NoneMeets:
		return "no setting meets the limits"
	default:
		return "cannot tell: " + doubtWords[a.Doubt]
	}
}

func (t tuning) headline(a recommend.Advice) string {
	who, current := fmt.Sprintf("For %s at %s, ", human.Scheduler(a.Point), human.Plural(a.Nodes, "node")), settingName(a.CurrentPercentage)
	switch a.Verdict {
	case recommend.Change:
		why := "It meets the limits, and runs at"
		if a.Current.Standing == recommend.Misses {
			why = "The current setting misses the limits; this one meets them, at"
		}
		return fmt.Sprintf("%schange percentageOfNodesToScore from %s to %s. %s %s the speed.",
			who, current, settingName(a.Choice.Percentage), why, speedupText(a.Choice.Speedup))
	case recommend.Keep:
		return fmt.Sprintf("%skeep percentageOfNodesToScore at %s. It meets the limits, and no other setting measured both does so and is over %s%% faster.",
			who, current, human.Exact(100*recommend.Negligible))
	case recommend.RateLimited:
		return fmt.Sprintf("%sthe percentage is irrelevant to speed: the client rate limit of %s requests a second holds back every setting.", who, human.Exact(a.ClientQPS))
	case recommend.SmallCluster:
		return who + "the percentage is irrelevant: every setting searches all nodes of so small a cluster."
	case recommend.NoneMeets:
		return who + "no setting measured meets the limits."
	default:
		return who + "the data cannot tell the settings apart: " + doubtWords[a.Doubt] + "."
	}
}

func settingName(percentage int) string {
	if percentage == 0 {
		return "0 (the default)"
	}
	return fmt.Sprint(percentage)
}

func (t tuning) limitsNote() string {
	var limits []string
	for _, a := range t.limits.Quality {
		format := "%s at most %s%% worse than at 100%%"
		if a.Metric.EitherWay {
			format = "%s within %s%% of its value at 100%%"
		}
		limits = append(limits, fmt.Sprintf(format, a.Metric.Name, human.Exact(100*a.Share)))
	}
	if len(limits) == 0 {
		limits = []string{"none on quality"}
	}
	p99 := "none on p99"
	if t.limits.P99Ms > 0 {
		p99 = "p99 under " + human.ExactLatency(t.limits.P99Ms) + " where a fixed rate was run"
	}
	return "Limits: " + human.Sentence(append(limits, p99, "no pod left unbound")...)
}

func (t tuning) evidence(a recommend.Advice) block.Table {
	type option = *recommend.Option
	columns := []block.Column[option]{
		block.Words("setting", func(o option) string {
			names := []string{human.Percentage(o.Percentage)}
			for _, p := range o.Alike {
				names = append(names, human.Percentage(p))
			}
			return strings.Join(names, " = ")
		}),
		block.Figures("sought", func(o option) string { return human.Count(o.NodesSought) }),
		block.Figures("pods/s", func(o option) string {
			if o.PodsPerSecond == 0 {
				return ""
			}
			return human.Figure(o.PodsPerSecond)
		}),
		block.Figures("measured", func(o option) string {
			if o.Unheld == 0 {
				return ""
			}
			return human.Figure(o.Unheld)
		}),
		block.Figures("speed", func(o option) string {
			if o == a.Current {
				return "current"
			}
			return speedupText(o.Speedup)
		}),
		block.Figures("p99 at "+a.P99Rate.String()+"/s", func(o option) string {
			if o.P99Ms == nil {
				return ""
			}
			return human.Latency(*o.P99Ms)
		}),
	}
	for i, allowance := range t.limits.Quality {
		columns = append(columns, block.Figures(allowance.Metric.Name, func(o option) string {
			switch {
			case len(o.Worse) == 0 || o.Worse[i] == nil:
				return ""
			case o.NodesSought == a.Nodes:
				return "reference"
			}
			return worseText(*o.Worse[i])
		}))
	}
	columns = append(columns, block.Words("limits", func(o option) string { return string(o.Standing) }))
	caption := "Quality is the change from 100%: + is worse, or more."
	if slices.ContainsFunc(a.Options, func(o option) bool { return o.Unheld > 0 }) {
		caption += " Pods/s is held to the client limit, since the burst that carried the measured rate does not last."
	}
	if a.Repeats >= recommend.MinRepeats {
		caption += fmt.Sprintf(" Intervals are 95%% over %d repeats, widened for choosing among %s.", a.Repeats, human.Plural(len(a.Options), "setting"))
	}
	return block.Tabulate("Evidence", caption, columns, a.Options)
}

func speedupText(i *stats.Interval) string {
	switch {
	case i == nil:
		return ""
	case !i.Bounded():
		return fmt.Sprintf("%.2f×", i.Estimate)
	}
	return fmt.Sprintf("%.2f× (%.2f–%.2f)", i.Estimate, math.Floor(100*i.Low)/100, math.Ceil(100*i.High)/100)
}

func worseText(i stats.Interval) string {
	if !i.Bounded() {
		return fmt.Sprintf("%+.2f%%", 100*i.Estimate)
	}
	return fmt.Sprintf("%+.2f%% ± %.2f", 100*i.Estimate, 100*(i.High-i.Estimate))
}

func optionNames(options []*recommend.Option) string {
	names := make([]string, len(options))
	for i, o := range options {
		names[i] = human.Percentage(o.Percentage)
	}
	return strings.Join(names, ", ")
}

func (t tuning) currentNote() string {
	if t.current != nil {
		return "The current setting is that of --current."
	}
	return "The current setting is that of the run's configuration, or else the default; --current gives another."
}

func (t tuning) uncheckedP99(a recommend.Advice) bool {
	return t.limits.P99Ms > 0 && !t.limits.P99Required && a.P99Rate == sweep.Max
}
