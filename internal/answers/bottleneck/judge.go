package bottleneck

import (
	"fmt"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// busy is the share of the time from which a serial part counts as full.
	busy = 0.7
	// lateMs is the generators' p99 lag from which the load was not the one asked for.
	lateMs = 100
	// refusedShare of the pods finding no node makes the rate one of the cluster's room.
	refusedShare = 0.1
	// fullGroup is how many pods fakeapi takes off the bus at once when more are waiting.
	fullGroup = 500
)

// verdict is a limit with a sentence that still lacks its full stop.
type verdict struct {
	limit    result.Limit
	evidence string
	// certain says that more CPU would not have helped.
	certain bool
}

func (v verdict) certainly() verdict {
	v.certain = true
	return v
}

func because(limit result.Limit, format string, args ...any) verdict {
	return verdict{limit: limit, evidence: fmt.Sprintf(format, args...)}
}

// figures are all that is known of a cell.
type figures struct {
	result.Cell
	result.Strain
}

// Judge names what limited the cell.
func Judge(cell result.Cell, strain result.Strain) result.Bottleneck {
	f := figures{cell, strain}
	v := f.judge()
	return result.Bottleneck{Limit: v.limit, Evidence: v.evidence + f.meanwhile() + ".", Figures: strain}
}

// otherPods were bound during the storm, and are not its own.
func (f figures) otherPods() int {
	if f.Moving == nil {
		return 0
	}
	return f.Moving.OtherPods
}

// meanwhile names what a moving cluster added to the storm.
func (f figures) meanwhile() (clauses string) {
	if f.Moving != nil && f.Moving.Autoscaling != nil {
		added := 0
		for _, pool := range f.Moving.Autoscaling.Pools {
			added += pool.Added
		}
		if added > 0 {
			clauses = fmt.Sprintf("; pods also waited for the autoscaler, whose new nodes numbered %d", added)
		}
	}
	if others := f.otherPods(); others > 0 {
		clauses += fmt.Sprintf("; other pods bound meanwhile: %d", others)
	}
	return clauses
}

func (f figures) judge() verdict {
	pods := f.Pods
	switch lag := f.GeneratorLagMs; {
	case pods.Pending+pods.Lost > 0:
		return because(result.LimitUnknown, "The storm ended while %d of %d pods had no verdict", pods.Pending+pods.Lost, pods.Offered)
	case pods.Unschedulable > 0 && float64(pods.Unschedulable) >= refusedShare*float64(pods.Offered):
		return because(result.LimitRoom, "%d of %d pods found no node, and the rate counts only the others", pods.Unschedulable, pods.Offered)
	case pods.Bound == 0 || f.LatencyMs == nil || f.Seconds <= 0:
		return because(result.LimitUnknown, "No pod was bound")
	case lag != nil && lag.P99 > lateMs && lag.P99 >= f.LatencyMs.P99/2:
		v := because(result.LimitGenerator, "Pods were sent %s late at p99, of a latency of %s", duration(lag.P99), duration(f.LatencyMs.P99))
		v.certain = f.stoodIn()
		return f.unlessShortOfCPU(v)
	}
	longest := f.longestWait()
	if !f.Saturated {
		return because(result.LimitNone, "The rate was held; pods spent longest %s%s", longest, f.mostlyDueTo(longest))
	}
	v := f.explain(longest)
	v.evidence = fmt.Sprintf("Pods waited %s: %s", longest, v.evidence)
	return f.unlessBacklog(f.unlessShortOfCPU(v), longest)
}

// mostlyDueTo names the cause of a wait that did not limit the rate, where the leg alone does not.
func (f figures) mostlyDueTo(w wait) string {
	switch v := f.explain(w); v.limit {
	case result.LimitEtcd, result.LimitClient, result.LimitGenerator, result.LimitRoom, result.LimitPreemption:
		return ": " + v.evidence
	default:
		return ""
	}
}

// unlessBacklog covers a path whose batches had room for more pods than load.backlog lets in.
func (f figures) unlessBacklog(v verdict, longest wait) verdict {
	small := f.Rate == sweep.Max && f.Backlog > 0 && f.Backlog < min(fullGroup, f.Pods.Offered)
	switch v.limit {
	case result.LimitBus, result.LimitAPI, result.LimitEtcd, result.LimitUnknown:
		// Only fakeapi is known to take more at no more cost.
		if cycles, known := f.cycleShare(); small && known && !v.certain && f.Server != nil && longest.leg != inQueue {
			return because(result.LimitBacklog, "With load.backlog at %d, cycles filled %s of the time and batches had room; pods spent longest %s", f.Backlog, percent(cycles), longest)
		}
	default:
	}
	return v
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*min(1, share)) }

func duration(ms float64) string {
	switch {
	case ms >= 1000:
		return fmt.Sprintf("%.1f s", ms/1000)
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.2g ms", ms)
}
