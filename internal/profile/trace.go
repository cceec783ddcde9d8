package profile

import (
	"path/filepath"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/tracefile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// traceFacts is all that loading keeps of a trace. It is zero unless one was read.
type traceFacts struct {
	rows int
	// together counts the rows that arrive at the first moment.
	together int
	// span runs from the first arrival to the last that load.pods takes in.
	span         time.Duration
	hasLifetimes bool
}

// WorkloadNames lists the workloads in their order.
func (p *Profile) WorkloadNames() []string {
	names := make([]string, len(p.Workloads))
	for i, workload := range p.Workloads {
		names[i] = workload.Name
	}
	return names
}

// readTrace checks the file of a trace, row by row. pods is whom to blame for the number of pods.
func (l *loader) readTrace(load, pods yamldoc.Value) {
	offer, file, digest := &l.Load, load.At("arrival.file"), load.At("arrival.sha256")
	arrival := &offer.Arrival
	switch {
	case arrival.Shape != Trace:
		for _, at := range []yamldoc.Value{file, digest} {
			if at.Exists() {
				at.Problemf("only a trace has this: remove it, or set shape: trace")
			}
		}
		return
	case offer.Order == Listed:
		load.Key("order").Problemf("a trace has an order of its own: remove this")
		return
	case arrival.File == "":
		file.Problemf("is missing: name the CSV file that loadgen import trace wrote")
		return
	case l.overrides.detached:
		arrival.File = ""
		return
	}
	if !filepath.IsAbs(arrival.File) {
		arrival.File = filepath.Join(filepath.Dir(file.Position().File), arrival.File)
	}
	facts, found, err := l.scanTrace()
	switch {
	case err != nil:
		file.Problemf("%v", err)
	case arrival.SHA256 != "" && arrival.SHA256 != found:
		digest.Problemf("%s has changed since this profile was saved: restore it, or remove sha256 to take it as it is", arrival.File)
	case offer.Pods > facts.rows:
		pods.Problemf("the trace has only %d pods: give at most that", facts.rows)
	default:
		if l.trace, arrival.File, arrival.SHA256 = facts, absolute(arrival.File), found; offer.Pods == 0 {
			offer.Pods = facts.rows
		}
		if facts.hasLifetimes {
			l.needKubelets(file)
		}
	}
}

func (l *loader) scanTrace() (facts traceFacts, digest string, err error) {
	_, digest, err = tracefile.Read(l.Load.Arrival.File, l.WorkloadNames(), func(row tracefile.Row) {
		if facts.rows++; row.At == 0 {
			facts.together++
		}
		if l.Load.Pods == 0 || facts.rows <= l.Load.Pods {
			facts.span = row.At
			facts.hasLifetimes = facts.hasLifetimes || row.Lifetime != tracefile.ForEver
		}
	})
	return facts, digest, err
}

// ownRate is the rate of a sweep that names none: a trace's own, and otherwise max.
func (l *loader) ownRate() sweep.Rate { return tracefile.Rate(l.Load.Pods, l.trace.span) }

// checkPace says whether the trace can give that many pods at that rate.
func (l *loader) checkPace(at yamldoc.Value, rate sweep.Rate, pods int) bool {
	_, outOfRange := sweep.ParseRate(rate.String())
	switch {
	case pods > l.trace.rows:
		l.root.At("load.minPods").Problemf("the trace has only %d pods: give at most that", l.trace.rows)
	case outOfRange != nil:
		at.Problemf("these pods of the trace come at %v a second, which is out of range: set sweep.rate or --rate", rate)
	case rate != sweep.Max && pods > 1 && pods <= l.trace.together:
		at.Problemf("the first %d pods of the trace arrive at one moment, which has no rate: use rate max", pods)
	default:
		return true
	}
	return false
}
