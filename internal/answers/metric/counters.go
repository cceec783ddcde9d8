package metric

import (
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

var counters = []Metric{
	NodesExamined,
	CPUPerPod,
	counter("schedulerCpuPerPod", "the scheduler's CPU per pod", Milliseconds, cpuPerPod(sweep.Schedworker, sweep.KubeScheduler, "scheduler")),
	counter("fakeapiCpuPerPod", "fakeapi's CPU per pod", Milliseconds, cpuPerPod("fakeapi")),
	counter("etcdCpuPerPod", "etcd's CPU per pod", Milliseconds, cpuPerPod("etcd")),
	counter("natsCpuPerPod", "NATS's CPU per pod", Milliseconds, cpuPerPod("nats")),
}

func counter(name, label string, unit Unit, value func(result.Cell) (float64, bool)) Metric {
	return Metric{Name: name, Label: label, Kind: Counter, Unit: unit, value: value}
}

// cpuPerPod sums the roles named, or all of them.
func cpuPerPod(roles ...string) func(result.Cell) (float64, bool) {
	return func(c result.Cell) (float64, bool) {
		var seconds float64
		for _, role := range c.Roles {
			if len(roles) == 0 || slices.Contains(roles, role.Name) {
				seconds += role.CPUSeconds
			}
		}
		if seconds == 0 || c.Pods.Bound == 0 {
			return 0, false
		}
		return 1000 * seconds / float64(c.Pods.Bound), true
	}
}
