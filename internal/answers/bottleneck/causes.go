package bottleneck

import (
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// turns is how many calls' time a pod may spend on a leg before something else than those calls must have held it:
// the rest of the call ahead, its own, and its way through a watch.
const turns = 5

// explain says why pods waited on a leg, as if CPU were plenty.
func (f figures) explain(w wait) verdict {
	switch w.leg {
	case inTransport:
		return f.explainTransport()
	case inCreation:
		return f.explainCreation(w)
	case inQueue:
		return f.explainQueue()
	case inBinding:
		return f.explainBinding(w)
	default:
		return f.explainUntimed(w)
	}
}

func (f figures) explainTransport() verdict {
	sending := f.cores("loadgen")
	if f.Generators != nil {
		sending = f.cores("generator") / float64(max(1, f.Generators.Count))
	}
	switch {
	case f.intakeIsFull():
		// The bus only holds what fakeapi has no room for.
		return f.apiOrEtcd("a group of pods", f.Server.Intake)
	case f.stopped("fakeapi"):
		return because(result.LimitAPI, "a fault stopped fakeapi").certainly()
	case f.stopped("nats"):
		return because(result.LimitBus, "a fault stopped NATS").certainly()
	case f.stopped("generator"):
		return because(result.LimitGenerator, "a fault stopped a generator").certainly()
	case f.stoodIn():
		return because(result.LimitGenerator, "a generator fell silent, and the coordinator sent %d pods in its place", f.Generators.StoodIn).certainly()
	case sending >= 0.9:
		return because(result.LimitGenerator, "the process that sends them used %s of a core", percent(sending))
	case f.Server == nil:
		return f.silentServer()
	}
	return because(result.LimitBus, "fakeapi had room for more, and spent %s of the time creating those that came", percent(f.Server.Intake.Seconds/f.Seconds))
}

func (f figures) stoodIn() bool { return f.Generators != nil && f.Generators.StoodIn > 0 }

func (f figures) intakeIsFull() bool {
	s := f.Server
	return s != nil && s.Intake.Seconds >= busy*f.Seconds && s.IntakeObjects >= s.Intake.Count*fullGroup/2
}

func (f figures) explainCreation(w wait) verdict {
	switch {
	case f.Server == nil:
		return f.silentServer()
	case f.intakeIsFull() || w.ms <= turns*f.Server.Intake.FeltMs():
		return f.apiOrEtcd("a group of pods", f.Server.Intake)
	case f.schedulerCores() >= busy:
		// A worker that is behind reads its watch late.
		return because(result.LimitCycle, "the scheduler used %s of a core, and read them late", percent(f.schedulerCores()))
	case f.stopped("scheduler"):
		return because(result.LimitCycle, "a fault stopped the scheduler").certainly()
	}
	return because(result.LimitAPI, "a group was stored in %s, and the rest passed before or in the scheduler's watch", duration(f.Server.Intake.FeltMs()))
}

func (f figures) stopped(role string) bool {
	return slices.ContainsFunc(f.Faults, func(fault result.Fault) bool { return fault.Happened && fault.Role == role })
}

func (f figures) explainQueue() verdict {
	cycles, _ := f.cycleShare()
	failed := f.Retries
	if f.Cycles != nil {
		failed = int(f.Cycles.Count) - f.Pods.Bound - f.otherPods()
	}
	if f.Conflicts != nil {
		failed -= *f.Conflicts
	}
	switch used := f.schedulerCores(); {
	case cycles >= busy:
		return because(result.LimitCycle, "cycles filled %s of the time", percent(cycles))
	case used >= busy && f.Cycles == nil:
		return because(result.LimitCycle, "the scheduler used %s of a core, %s of it in cycles that placed a pod", percent(used), percent(cycles/used))
	case float64(min(failed, f.Preempted)) >= refusedShare*float64(f.Pods.Bound):
		return because(result.LimitPreemption, "a preemptor fails, and is tried again once its victims are gone; %d attempts failed and %d pods were evicted, for %d bound",
			failed, f.Preempted, f.Pods.Bound)
	case float64(failed) >= refusedShare*float64(f.Pods.Bound):
		return because(result.LimitRoom, "%d attempts found no node, for %d pods bound", failed, f.Pods.Bound)
	}
	return because(result.LimitUnknown, "yet cycles filled only %s of the time", percent(cycles))
}

func (f figures) explainBinding(w wait) verdict {
	if v, limited := f.clientLimit(w); limited {
		return v
	}
	s := f.Server
	switch {
	case s == nil:
		return f.silentServer()
	case s.Throttled > 0:
		return because(result.LimitAPI, "the server refused %d requests with 429", s.Throttled).certainly()
	case f.batchesAreFull() || w.ms <= turns*s.Binds.FeltMs():
		return f.apiOrEtcd("a request to bind", s.Binds)
	}
	return because(result.LimitAPI, "a request to bind took %s, and the rest passed on the way to the server or in its watch", duration(s.Binds.FeltMs()))
}

func (f figures) batchesAreFull() bool {
	s := f.Server
	return s != nil && s.Binds.Seconds >= busy*f.Seconds*f.workers() && int64(f.Pods.Bound) >= s.Binds.Count*fullGroup
}

// clientLimit holds if the requests used up their allowance, and the server's answers do not explain the wait.
func (f figures) clientLimit(w wait) (verdict, bool) {
	requests := float64(f.Pods.Bound + f.otherPods())
	switch {
	case f.ClientQPS == 0:
		return verdict{}, false
	case f.Server != nil:
		if w.ms < 3*f.Server.Binds.FeltMs() {
			return verdict{}, false
		}
		requests = float64(f.Server.Binds.Count)
	case f.Scheduler == sweep.Schedworker && (!f.ExistingServer || f.Conflicts != nil):
		// The server takes batches, so the number of requests is unknown.
		return verdict{}, false
	}
	requests /= f.workers()
	allowed := float64(f.ClientQPS)*f.Seconds + float64(f.SpareBurst)
	return because(result.LimitClient, "the scheduler sent %.0f requests to bind in %s, and clientConnection.qps allows %v a second after its burst",
		requests, duration(1000*f.Seconds), f.ClientQPS), requests >= 0.8*allowed
}

// explainUntimed has only utilisation to go by, and what fakeapi timed itself.
func (f figures) explainUntimed(w wait) verdict {
	cycles, known := f.cycleShare()
	timed := func(name result.Series) bool {
		return slices.ContainsFunc(f.Stages, func(stage result.Stage) bool { return stage.Name == name })
	}
	if queue := f.explainQueue(); known && !timed(result.Queue) && queue.limit != result.LimitUnknown {
		return queue
	}
	bindTimed := f.Reported != nil || timed(result.Bind)
	if v, limited := f.clientLimit(w); limited && !bindTimed {
		return v
	}
	if s := f.Server; s != nil {
		switch {
		case !bindTimed && s.Throttled > 0:
			return f.explainBinding(w)
		case !bindTimed && s.Binds.FeltMs() > s.Intake.FeltMs() && (f.batchesAreFull() || w.ms <= 2*turns*s.Binds.FeltMs()):
			return f.apiOrEtcd("a request to bind", s.Binds)
		case f.intakeIsFull() || w.ms <= turns*s.Intake.FeltMs():
			return f.apiOrEtcd("a group of pods", s.Intake)
		}
	}
	// Another scheduler may have a limit of its own that nothing here shows.
	understood := known || f.Scheduler == sweep.Schedworker
	if used := f.schedulerCores(); f.ExistingServer && understood && used > 0 && max(used, cycles) < busy/2 {
		return because(result.LimitAPI, "the scheduler used %s of a core, which leaves the existing server, its etcd or the network to it", percent(used))
	}
	if !known {
		return because(result.LimitUnknown, "the scheduler does not tell how long its cycles took")
	}
	return because(result.LimitUnknown, "cycles filled %s of the time, and nothing else that was measured was full", percent(cycles))
}

// apiOrEtcd splits the time of fakeapi's calls, each of which waits for a commit.
func (f figures) apiOrEtcd(call string, calls result.Timed) verdict {
	s := f.Server
	share := s.Transactions.Seconds / f.Seconds
	// A commit's time counts as etcd's as far as the commit loop spent its own there.
	inEtcd := max(s.Transactions.FeltMs(), s.Commits.FeltMs()*min(1, share))
	limit := result.LimitAPI
	if inEtcd >= calls.FeltMs()/2 {
		limit = result.LimitEtcd
	}
	v := because(limit, "%s took %s, and etcd's transactions took %s each and filled %s of the time",
		call, duration(calls.FeltMs()), duration(s.Transactions.FeltMs()), percent(share))
	// A fakeapi that neither worked nor waited for a core was held up by something else.
	idle := f.cores("fakeapi") < starved && f.CoreWaitSeconds["fakeapi"] < calls.Seconds/3
	v.certain = idle && calls.FeltMs() > turns*max(s.Commits.FeltMs(), s.Transactions.FeltMs())
	return v
}

func (f figures) silentServer() verdict {
	if f.ExistingServer {
		return because(result.LimitAPI, "that is the existing server, its etcd or the network to it, which cannot be told apart from here")
	}
	return because(result.LimitUnknown, "fakeapi's own timings were lost, so it cannot be told from the bus and etcd")
}
