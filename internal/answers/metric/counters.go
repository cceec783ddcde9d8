package metric

import (
	"strings"

	"github.com/podstorm/podstorm/internal/result"
)

var counters = []Metric{
	NodesExamined,
	CPUPerPod,
	counter("schedulerCpuPerPod", "the scheduler's CPU per pod", Milliseconds, cpuPerPod("scheduler")),
	counter("fakeapiCpuPerPod", "fakeapi's CPU per pod", Milliseconds, cpuPerPod("fakeapi")),
	counter("etcdCpuPerPod", "etcd's CPU per pod", Milliseconds, cpuPerPod("etcd")),
	counter("natsCpuPerPod", "NATS's CPU per pod", Milliseconds, cpuPerPod("nats")),
}

func counter(name, label string, unit Unit, value func(result.Cell) (float64, bool)) Metric {
	return Metric{Name: name, Label: label, Kind: Counter, Unit: unit, value: value}
}

// cpuPerPod sums the roles whose names start with prefix.
func cpuPerPod(prefix string) func(result.Cell) (float64, bool) {
	return func(c result.Cell) (float64, bool) {
		var seconds float64
		for _, role := range c.Roles {
			if strings.HasPrefix(role.Name, prefix) {
				seconds += role.CPUSeconds
			}
		}
		if seconds == 0 || c.Pods.Bound == 0 {
			return 0, false
		}
		return 1000 * seconds / float64(c.Pods.Bound), true
	}
}
