package metric

import (
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

var schedulerRoles = []string{sweep.Schedworker, sweep.KubeScheduler, "scheduler"}

var counters = []Metric{
	NodesExamined,
	counter("apiCallsPerPod", "API calls per pod", Count, perPod(func(c *result.Counters) *int64 { return c.APIItems })),
	counter("apiRequestsPerPod", "HTTP requests per pod", Count, perPod(func(c *result.Counters) *int64 { return c.APIRequests })),
	counter("etcdWritesPerPod", "etcd writes per pod", Count, perPod(func(c *result.Counters) *int64 { return c.EtcdWrites })),
	counter("etcdBytesPerPod", "bytes written to etcd per pod", Count, perPod(func(c *result.Counters) *int64 { return c.EtcdBytes })),
	counter("etcdTransactionsPerPod", "etcd transactions per pod", Count, perPod(func(c *result.Counters) *int64 { return c.EtcdTransactions })),
	CPUPerPod,
	counter("schedulerCpuPerPod", "the scheduler's CPU per pod", Milliseconds, cpuPerPod(schedulerRoles...)),
	counter("fakeapiCpuPerPod", "fakeapi's CPU per pod", Milliseconds, cpuPerPod("fakeapi")),
	counter("etcdCpuPerPod", "etcd's CPU per pod", Milliseconds, cpuPerPod("etcd")),
	counter("natsCpuPerPod", "NATS's CPU per pod", Milliseconds, cpuPerPod("nats")),
}

func counter(name, label string, unit Unit, value func(result.Cell) (float64, bool)) Metric {
	return Metric{Name: name, Label: label, Kind: Counter, Unit: unit, value: value}
}

func perPod(total func(*result.Counters) *int64) func(result.Cell) (float64, bool) {
	return func(c result.Cell) (float64, bool) {
		if c.Counters == nil {
			return 0, false
		}
		return c.Pods.PerBound(total(c.Counters))
	}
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
		hasScheduler := slices.ContainsFunc(c.Roles, func(r result.Role) bool { return slices.Contains(schedulerRoles, r.Name) })
		if seconds == 0 || c.Pods.Bound == 0 || len(roles) == 0 && !hasScheduler {
			return 0, false
		}
		return 1000 * seconds / float64(c.Pods.Bound), true
	}
}
