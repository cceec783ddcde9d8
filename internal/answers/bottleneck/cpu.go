package bottleneck

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// fullMachine is below 1 because parts that wait for each other never keep every core busy.
	fullMachine = 0.8
	// starved is the share of a core under which a full scheduling loop is short of CPU more than it is slow.
	starved = 0.2
	// throttled is the share of a quota's periods from which it sets the pace.
	throttled = 0.5
)

var schedulerRoles = []string{sweep.Schedworker, sweep.KubeScheduler, "scheduler"}

// rolesBehind are the processes whose want of CPU would look like each limit.
var rolesBehind = map[result.Limit][]string{
	result.LimitGenerator: {"loadgen", "generator"},
	result.LimitBus:       {"nats", "fakeapi"},
	result.LimitAPI:       append([]string{"fakeapi", "etcd"}, schedulerRoles...), // A request waits for its commit.
	result.LimitEtcd:      {"etcd", "fakeapi"},
	result.LimitCycle:     schedulerRoles,
	result.LimitUnknown:   append([]string{"fakeapi", "etcd"}, schedulerRoles...),
}

// cores is how many cores the roles kept busy.
func (f figures) cores(roles ...string) (cores float64) {
	for _, role := range f.Roles {
		if slices.Contains(roles, role.Name) {
			cores += role.CPUSeconds / f.Seconds
		}
	}
	return cores
}

func (f figures) schedulerCores() float64 { return f.cores(schedulerRoles...) / f.workers() }

// unlessShortOfCPU blames the machine if the slow part was slow for want of a core.
// A busy machine is not enough: it does not make a part that waits for a disk or a timer any slower.
func (f figures) unlessShortOfCPU(v verdict) verdict {
	roles := rolesBehind[v.limit]
	if roles == nil || v.certain {
		return v
	}
	if who, share := f.mostThrottled(roles); share >= throttled {
		return because(result.LimitCPU, "The CPU quota of %s ran out in %s of its periods", who, percent(share))
	}
	var waiting float64
	for _, role := range roles {
		waiting += f.CoreWaitSeconds[role] / f.Seconds
	}
	if v.limit == result.LimitCycle {
		if got := f.schedulerCores(); got < starved && waiting >= busy*f.workers() {
			return because(result.LimitCPU, "The scheduler had work and got %s of a core%s", percent(got), f.machineUse())
		} else if waiting >= 0.25*f.workers() && got < busy {
			v.evidence += fmt.Sprintf(", though it got only %s of a core", percent(got))
		}
		return v
	}
	// With agents, the coordinator's machine may not be the slow part's.
	if len(f.Agents) == 0 && f.MachineBusy-f.OthersBusy >= fullMachine {
		return because(result.LimitCPU, "The cell's own processes used %s of the machine's CPU, and no one part stood out", percent(f.MachineBusy-f.OthersBusy))
	}
	if waiting >= 1 {
		return because(result.LimitCPU, "On average %.1f threads of the slowest part were waiting for a core%s", waiting, f.machineUse())
	}
	return v
}

func (f figures) machineUse() string {
	if f.MachineBusy == 0 || len(f.Agents) > 0 {
		return ""
	}
	return fmt.Sprintf("; the machine was %s busy, %s with other work", percent(f.MachineBusy), percent(f.OthersBusy))
}

// mostThrottled looks at the quotas over those roles. One that no agent or container ran is the coordinator's child.
func (f figures) mostThrottled(roles []string) (who string, share float64) {
	var elsewhere []string
	consider := func(role, name string, t *result.Throttling) {
		if slices.Contains(roles, role) && t.Share() > share {
			who, share = name, t.Share()
		}
	}
	for _, agent := range f.Agents {
		if agent.Role != nil {
			consider(agent.Role.Name, "agent "+agent.Name, agent.Throttling)
			elsewhere = append(elsewhere, agent.Role.Name)
		}
	}
	for _, service := range f.Services {
		consider(service.Name, service.Name, service.Throttling)
	}
	for _, role := range f.Roles {
		if !slices.Contains(elsewhere, role.Name) {
			consider(role.Name, "the coordinator", f.Throttling)
		}
	}
	return who, share
}
