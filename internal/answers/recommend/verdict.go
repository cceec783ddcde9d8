package recommend

import (
	"cmp"
	"slices"

	"github.com/podstorm/podstorm/engine"
)

// Verdict is the kind of answer.
type Verdict string

// The verdicts.
const (
	Change Verdict = "change"
	Keep   Verdict = "keep"
	// RateLimited says that the client's limit holds every setting, 100% among them, to one speed.
	RateLimited Verdict = "rate-limited"
	// SmallCluster says that every percentage searches all nodes.
	SmallCluster Verdict = "small-cluster"
	NoneMeets    Verdict = "none-meets"
	CannotTell   Verdict = "cannot-tell"
)

// Doubt is why the data cannot tell.
type Doubt string

// The doubts.
const (
	SameNodes     Doubt = "same-nodes"
	NoRateMax     Doubt = "no-rate-max"
	TooFewRepeats Doubt = "too-few-repeats"
	PodsUnbound   Doubt = "pods-unbound"
	NoFullSearch  Doubt = "no-full-search"
	NoQuality     Doubt = "no-quality"
	NoP99         Doubt = "no-p99"
	NoCurrent     Doubt = "no-current"
	UnclearLimits Doubt = "unclear-limits"
	Overlap       Doubt = "overlap"
)

// atLimit is the share of the client's limit from which a rate counts as held by it.
const atLimit = 0.9

// AllAtClientLimit says that every setting measured reached the client's limit. One that seeks more nodes may not.
func (a *Advice) AllAtClientLimit() bool {
	return a.ClientQPS > 0 && a.all(func(o *Option) bool { return o.PodsPerSecond >= atLimit*a.ClientQPS })
}

func (a *Advice) decide(doubt Doubt, limits Limits) {
	small := engine.NodesSought(a.Nodes, 1) == a.Nodes
	rateLimited := doubt != SameNodes && doubt != PodsUnbound && a.Full() != nil && a.AllAtClientLimit()
	allMiss := a.all(func(o *Option) bool { return o.Standing == Misses })
	// That the percentage is irrelevant to speed is no answer to one who asked for a p99.
	p99Open := limits.P99Required && (a.Current == nil || !a.Current.meetsP99)
	best := a.fastest(func(o *Option) bool { return o.Standing == Meets })
	faster := a.fastest(func(o *Option) bool {
		return o.Standing == Meets && o.Speedup != nil && o.Speedup.Low > 1 && o.Speedup.Estimate >= 1+LeastGain
	})
	mayGain := func(o *Option) bool {
		return o != a.Current && o.Standing != Misses && (o.Speedup == nil || o.Speedup.High > 1+Negligible)
	}
	switch {
	case allMiss && (small || rateLimited || doubt == ""):
		a.Verdict = NoneMeets
	case small && !p99Open:
		a.Verdict = SmallCluster
	case small && a.Current.P99Ms == nil:
		a.Verdict, a.Doubt = CannotTell, NoP99
	case small:
		a.Verdict, a.Doubt = CannotTell, UnclearLimits
	case rateLimited && !p99Open:
		a.Verdict = RateLimited
	case doubt != "":
		a.Verdict, a.Doubt = CannotTell, doubt
	case a.Current.Standing == Misses && best != nil:
		a.choose(Change, best)
	case faster != nil:
		a.choose(Change, faster)
	case a.Current.Standing != Meets:
		a.Verdict, a.Doubt = CannotTell, UnclearLimits
	case !slices.ContainsFunc(a.Options, mayGain):
		a.choose(Keep, a.Current)
	case slices.ContainsFunc(a.Options, func(o *Option) bool { return mayGain(o) && o.Standing == Unclear }):
		a.Verdict, a.Doubt = CannotTell, UnclearLimits
	default:
		a.Verdict, a.Doubt = CannotTell, Overlap
	}
}

func (a *Advice) choose(verdict Verdict, choice *Option) {
	a.Verdict, a.Choice = verdict, choice
	for _, o := range a.Options {
		if o != choice && o.Standing == Meets && a.speedup(o, choice).Low <= 1 {
			a.Rivals = append(a.Rivals, o)
		}
	}
}

func (a *Advice) all(holds func(*Option) bool) bool {
	return !slices.ContainsFunc(a.Options, func(o *Option) bool { return !holds(o) })
}

// fastest is nil if no option qualifies. Of equals, it takes the one that seeks the most nodes.
func (a *Advice) fastest(qualifies func(*Option) bool) (best *Option) {
	for _, o := range a.Options {
		if qualifies(o) && o.PodsPerSecond >= cmp.Or(best, o).PodsPerSecond {
			best = o
		}
	}
	return best
}
