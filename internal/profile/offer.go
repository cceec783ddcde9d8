package profile

import (
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	defaultBacklog = 2000
	defaultTimeout = 30 * time.Second
)

var (
	expectations = []string{string(Bind), string(Wait)}
	orders       = []string{string(Shuffled), string(Listed)}
	shapes       = []string{string(Constant), string(Poisson), string(Ramp), string(Bursts), string(Trace)}
)

func (l *loader) workloads() {
	list := l.root.Key("workloads")
	if !someEntries(list, len(l.Workloads), "{template: web}") {
		return
	}
	templates, names, totalWeight, variants := l.templateNames(), map[string]bool{}, 0, 0
	for i := range l.Workloads {
		at, workload := list.Index(i), &l.Workloads[i]
		oneOf(at.Key("template"), "template", workload.Template, templates)
		orDefault(at.Key("name"), &workload.Name, workload.Template)
		if at.Key("name").Exists() {
			checkName(at.Key("name"), workload.Name)
		}
		if workload.Name != "" {
			checkUnique(at.Key("name"), workload.Name, names, "give each workload its own name")
		}
		orDefault(at.Key("expect"), &workload.Expect, Bind)
		oneOf(at.Key("expect"), "expectation", string(workload.Expect), expectations)
		if within(at.Key("variants"), workload.Variants, 0, maxVariants-variants) {
			variants += workload.Variants
		}
		l.checkLife(at, *workload)
		orDefault(at.Key("weight"), &workload.Weight, 1)
		if within(at.Key("weight"), workload.Weight, 1, maxTotalWeight) {
			totalWeight += workload.Weight
		}
		l.checkListed(at, *workload)
	}
	if totalWeight > maxTotalWeight {
		list.Problemf("the weights add up to %d: scale them down to a total of %d or less", totalWeight, maxTotalWeight)
	}
}

func (l *loader) checkListed(at yamldoc.Value, w Workload) {
	switch pods := at.Key("pods"); {
	case l.Load.Order != Listed:
		if pods.Exists() {
			pods.Problemf("only workloads that come one after another have this: set load.order: listed, or give a weight")
		}
	case w.Weight != 1:
		at.Key("weight").Problemf("with load.order: listed, pods says how many there are: remove the weight")
	case !pods.Exists():
		pods.Problemf("is missing: with load.order: listed, say how many pods each workload has")
	default:
		within(pods, w.Pods, 1, maxPods)
	}
}

// order checks load.order, and returns the pods that listed workloads add up to.
func (l *loader) order(at yamldoc.Value) (listed int) {
	if at.Exists() {
		oneOf(at, "order", string(l.Load.Order), orders)
	}
	if l.Load.Order != Listed {
		l.Load.Order = ""
		return 0
	}
	for _, workload := range l.Workloads {
		if workload.Pods > 0 && workload.Pods <= maxPods {
			listed += workload.Pods
		}
	}
	if listed > maxPods {
		l.root.Key("workloads").Problemf("their pods add up to %d: keep to %d", listed, maxPods)
	}
	return listed
}

func (l *loader) offer() {
	at, offer := l.root.Key("load"), &l.Load
	pods := override(l, at.Key("pods"), &offer.Pods, "--pods", l.overrides.Pods)
	listed := l.order(at.Key("order"))
	duration := at.Key("duration")
	if duration.Exists() {
		checkDuration(duration, offer.Duration.Duration)
	}
	switch {
	case l.overrides.Pods != nil:
		offer.Duration.Duration, offer.MinPods = 0, 0
		within(pods, offer.Pods, 1, maxPods)
	case pods.Exists():
		within(pods, offer.Pods, 1, maxPods)
	case offer.Order == Listed:
		offer.Pods = listed
	case offer.Arrival.Shape == Trace: // Its rows decide.
	case !duration.Exists():
		pods.Problemf("is missing: say how many pods each cell offers")
	}
	within(at.Key("minPods"), offer.MinPods, 0, maxPods)
	if drain := at.Key("drain"); drain.Exists() {
		checkDuration(drain, offer.Drain.Duration)
	}
	within(at.Key("warmup"), offer.Warmup, 0, maxPods)
	orDefault(at.Key("backlog"), &offer.Backlog, defaultBacklog)
	within(at.Key("backlog"), offer.Backlog, 1, maxPods)
	orDefault(at.Key("timeout"), &offer.Timeout.Duration, defaultTimeout)
	checkDuration(at.Key("timeout"), offer.Timeout.Duration)
	checkArrival(at.Key("arrival"), &offer.Arrival)
	l.readTrace(at, pods)
	generators := override(l, at.Key("generators"), &offer.Generators, "--generators", l.overrides.Generators)
	within(generators, offer.Generators, 0, maxGenerators)
}

func checkDuration(at yamldoc.Value, d time.Duration) {
	if d <= 0 || d >= maxSchedule {
		at.Problemf("%v is out of range: give more than 0s and less than 24h", d)
	}
}

func checkArrival(at yamldoc.Value, arrival *Arrival) {
	orDefault(at.Key("shape"), &arrival.Shape, Constant)
	oneOf(at.Key("shape"), "shape", string(arrival.Shape), shapes)

	if from := at.Key("from"); from.Exists() && arrival.Shape != Ramp {
		from.Problemf("only a ramp has this: remove it, or set shape: ramp")
	} else if arrival.From < 0 || arrival.From > 2 {
		from.Problemf("%v is out of range: give the first rate as a multiple of the mean, from 0 to 2", arrival.From)
	}
	switch size := at.Key("size"); {
	case arrival.Shape == Bursts && size.Exists():
		within(size, arrival.Size, 1, maxPods)
	case arrival.Shape == Bursts:
		size.Problemf("is missing: say how many pods arrive in each burst")
	case size.Exists():
		size.Problemf("only bursts have this: remove it, or set shape: bursts")
	}
}

// checkRate checks the schedule that the load comes to at one rate.
func (l *loader) checkRate(at yamldoc.Value, rate sweep.Rate) {
	offer := l.Load
	if offer.Pods < 0 || offer.Pods > maxPods || offer.Duration.Duration < 0 || offer.Pods == 0 && offer.Duration.Duration == 0 {
		return // Already reported.
	}
	pods := offer.PodsAt(rate)
	switch {
	case l.trace.rows > 0 && !l.checkPace(at, rate, pods):
	case rate == sweep.Max:
		if pods == 0 {
			at.Problemf("rate max needs a number of pods, as a duration applies to fixed rates only: set load.pods or --pods")
		}
	case pods == 0:
		at.Problemf("at %v pods a second, no pod arrives in %v: raise the rate or load.duration", rate, offer.Duration.Duration)
	case pods > maxPods:
		at.Problemf("%v pods a second for %v is more than %d pods: lower the rate or load.duration", rate, offer.Duration.Duration, maxPods)
	case (float64(pods)+float64(offer.Warmup))/float64(rate) >= maxSchedule.Seconds():
		at.Problemf("at %v pods a second, %d pods take 24h or more: raise the rate or offer fewer pods", rate, pods+offer.Warmup)
	case offer.Arrival.Shape == Bursts && pods <= offer.Arrival.Size:
		at.Problemf("at %v pods a second, all %d pods come in one burst, which has no rate: offer more pods or lower load.arrival.size", rate, pods)
	}
}
