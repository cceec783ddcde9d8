package recommend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// MinRepeats is the fewest that an interval is trusted on.
	MinRepeats = 3
	// LeastGain is the smallest speed-up that is worth a change.
	LeastGain = 0.05
	// Negligible is the speed-up that must be ruled out before a setting is kept.
	Negligible = 0.10
	// risk is shared among the options, so that the best of several is not a lucky one.
	risk = 0.025
)

// Advice is the answer for one scheduler, configuration and cluster size.
type Advice struct {
	// Point has no percentage, rate or repeat.
	sweep.Point
	Verdict Verdict
	// Doubt is set if the verdict is CannotTell.
	Doubt Doubt
	// Options rise by the nodes sought.
	Options []*Option
	// Choice is set for Change and Keep. Current is nil if no cell sought as many nodes as CurrentPercentage does.
	Choice, Current   *Option
	CurrentPercentage int
	// Rivals meet the limits too, and are not shown to be slower than Choice.
	Rivals []*Option
	// P99Rate is where p99 was judged, or sweep.Max if nowhere.
	P99Rate sweep.Rate
	// ClientQPS is the client's limit if each binding counts against it, and otherwise 0.
	ClientQPS float64
	// Repeats is the fewest valid ones behind any option's speed.
	Repeats int
}

// Advise answers for each variant and size among settings. current gives the percentage in use with a configuration.
func Advise(settings []result.Setting, limits Limits, current func(config string) int) (advice []Advice) {
	var order []sweep.Point
	groups := map[sweep.Point][]result.Setting{}
	for _, s := range settings {
		key := s.Variant()
		key.Nodes = s.Nodes
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], s)
	}
	for _, key := range order {
		a := Advice{Point: key, CurrentPercentage: current(key.Config)}
		a.gather(groups[key])
		a.decide(a.judge(limits), limits)
		advice = append(advice, a)
	}
	return advice
}

// gather makes one option of the settings that seek as many nodes, whose differences could only be noise.
func (a *Advice) gather(settings []result.Setting) {
	byPercentage, valid := map[int]map[sweep.Rate]result.Setting{}, map[int]int{}
	var bindingLimits []float64
	for _, s := range settings {
		if byPercentage[s.Percentage] == nil {
			byPercentage[s.Percentage] = map[sweep.Rate]result.Setting{}
		}
		byPercentage[s.Percentage][s.Rate] = s
		valid[s.Percentage] += len(s.Valid)
		for _, c := range s.Valid {
			bindingLimits = append(bindingLimits, c.BindingLimit())
		}
	}
	if len(bindingLimits) > 0 {
		// One cell that the limit did not hold shows that it would not hold the others.
		a.ClientQPS = slices.Min(bindingLimits)
	}
	bySought := map[int][]int{}
	for _, percentage := range slices.Sorted(maps.Keys(byPercentage)) {
		sought := engine.NodesSought(a.Nodes, percentage)
		bySought[sought] = append(bySought[sought], percentage)
	}
	for _, sought := range slices.Sorted(maps.Keys(bySought)) {
		alike := bySought[sought]
		// The highest goes on seeking the most as the cluster grows.
		used := slices.MaxFunc(alike, func(p, q int) int { return cmp.Or(cmp.Compare(valid[p], valid[q]), cmp.Compare(p, q)) })
		if slices.Contains(alike, a.CurrentPercentage) && valid[a.CurrentPercentage] == valid[used] {
			used = a.CurrentPercentage
		}
		o := &Option{Percentage: used, NodesSought: sought, Standing: Meets, byRate: byPercentage[used],
			Alike: slices.DeleteFunc(alike, func(p int) bool { return p == used })}
		if a.Options = append(a.Options, o); sought == engine.NodesSought(a.Nodes, a.CurrentPercentage) {
			a.Current = o
		}
	}
}

// Full is the option that searches all nodes, or nil.
func (a *Advice) Full() *Option {
	if last := a.Options[len(a.Options)-1]; last.NodesSought >= a.Nodes {
		return last
	}
	return nil
}

func (a *Advice) risk() float64 { return risk / float64(len(a.Options)) }

// judge gives each option its standing, and returns what the run lacks for an answer, if anything.
func (a *Advice) judge(limits Limits) Doubt {
	full := a.Full()
	if limits.P99Ms > 0 {
		a.P99Rate = cmp.Or(limits.Rate, a.highestRateKept())
	}
	var anyBound, anyP99, anyQuality bool
	a.Repeats = len(a.Options[0].byRate[sweep.Max].Valid)
	for _, o := range a.Options {
		o.measureSpeed(a.ClientQPS)
		a.Repeats = min(a.Repeats, len(o.byRate[sweep.Max].Valid))
		anyBound = !o.judgeUnbound(full) || anyBound
		if a.P99Rate != sweep.Max {
			anyP99 = o.judgeP99(limits.P99Ms, a.P99Rate, a.risk()) || anyP99
		} else if limits.P99Required {
			o.mark(Unclear, "p99 was not measured")
		}
		measured := full != nil || len(limits.Quality) == 0
		if !measured {
			o.mark(Unclear, "no 100%% cell to judge quality by")
		}
		for _, allowance := range limits.Quality {
			measured = full != nil && o.judgeQuality(allowance, full, full.qualityRate(), a.risk()) && measured
		}
		anyQuality = anyQuality || measured
	}
	for _, o := range a.Options {
		if a.Current != nil && o != a.Current && o.speed.N > 0 && a.Current.speed.N > 0 {
			o.Speedup = new(a.speedup(a.Current, o))
		}
	}
	switch {
	case len(a.Options) == 1:
		return SameNodes
	case !slices.ContainsFunc(a.Options, func(o *Option) bool { _, ran := o.byRate[sweep.Max]; return ran }):
		return NoRateMax
	case a.Repeats < MinRepeats:
		return TooFewRepeats
	case !anyBound:
		return PodsUnbound
	case full == nil && !anyQuality:
		return NoFullSearch
	case !anyQuality:
		return NoQuality
	case !anyP99 && (a.P99Rate != sweep.Max || limits.P99Required):
		return NoP99
	case a.Current == nil:
		return NoCurrent
	}
	return ""
}

func (a *Advice) speedup(from, to *Option) stats.Interval {
	return stats.Difference(from.speed, to.speed, a.risk()).Exp()
}

// highestRateKept falls back on the lowest fixed rate, and is sweep.Max without one.
func (a *Advice) highestRateKept() sweep.Rate {
	var kept, lowest sweep.Rate
	for _, o := range a.Options {
		for rate, s := range o.byRate {
			if rate == sweep.Max {
				continue
			}
			if lowest = min(cmp.Or(lowest, rate), rate); len(s.Valid) > 0 && !s.Saturated {
				kept = max(kept, rate)
			}
		}
	}
	return cmp.Or(kept, lowest)
}

// qualityRate is max if the run has it, and otherwise its highest rate.
func (o *Option) qualityRate() sweep.Rate {
	if _, ran := o.byRate[sweep.Max]; ran {
		return sweep.Max
	}
	return slices.Max(slices.Collect(maps.Keys(o.byRate)))
}
