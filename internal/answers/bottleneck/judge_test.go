package bottleneck

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func stages(transport, create, queue, cycle, bind float64) []result.Stage {
	return []result.Stage{
		{Name: result.Transport, MeanMs: transport}, {Name: result.Creation, MeanMs: create}, {Name: result.Queue, MeanMs: queue},
		{Name: result.Cycle, MeanMs: cycle}, {Name: result.Bind, MeanMs: bind},
	}
}

// slowEtcd is 10,000 pods in 10 s, behind transactions of 250 ms.
func slowEtcd() figures {
	return figures{
		result.Cell{
			Point: sweep.Point{Scheduler: sweep.Schedworker, Rate: sweep.Max, Workers: 1}, Saturated: true, Seconds: 10,
			Pods: result.Pods{Offered: 10_000, Bound: 10_000}, LatencyMs: &result.Latency{P50: 2000, P99: 2500}, Stages: stages(5, 1500, 1, 0.01, 490),
			Roles: []result.Role{{Name: "etcd", CPUSeconds: 1}, {Name: sweep.Schedworker, CPUSeconds: 1}},
		},
		result.Strain{Backlog: 2000, MachineBusy: 0.2, Server: &result.ServerStrain{
			Intake: result.Timed{Count: 20, Seconds: 10}, IntakeObjects: 10_000, Binds: result.Timed{Count: 20, Seconds: 9},
			Transactions: result.Timed{Count: 40, Seconds: 10}, Commits: result.Timed{Count: 40, Seconds: 19},
		}},
	}
}

func TestJudge(t *testing.T) {
	quota := &result.Throttling{Periods: 100, Throttled: 90}
	acrossHosts := func(f *figures, queue, cycle float64) { f.Stages = stages(0, 0, queue, cycle, 0)[2:4] }
	for name, c := range map[string]struct {
		change func(*figures)
		want   result.Limit
		says   string
	}{
		"as it is":                               {func(*figures) {}, result.LimitEtcd, "250 ms each"},
		"a busy machine is no cause":             {func(f *figures) { f.MachineBusy, f.OthersBusy = 1, 0.9 }, result.LimitEtcd, ""},
		"the cell fills the machine":             {func(f *figures) { f.MachineBusy = 0.9 }, result.LimitCPU, "90%"},
		"etcd waits for a core":                  {func(f *figures) { f.CoreWaitSeconds = map[string]float64{"etcd": 20} }, result.LimitCPU, "2.0 threads"},
		"another waits for a core":               {func(f *figures) { f.CoreWaitSeconds = map[string]float64{"nats": 20} }, result.LimitEtcd, ""},
		"etcd's quota":                           {func(f *figures) { f.Services = []result.Service{{Name: "etcd", Throttling: quota}} }, result.LimitCPU, "quota of etcd"},
		"another's quota":                        {func(f *figures) { f.Services = []result.Service{{Name: "nats", Throttling: quota}} }, result.LimitEtcd, ""},
		"the bus holds what fakeapi cannot take": {func(f *figures) { f.Stages = stages(5000, 1500, 1, 0.01, 490) }, result.LimitEtcd, ""},
		"fakeapi itself is slow": {func(f *figures) {
			f.Server.Transactions.Seconds, f.Server.Commits.Seconds = 1, 1.5
		}, result.LimitAPI, ""},
		"one stall of etcd among quick calls": {func(f *figures) {
			stalled := result.Timed{Count: 1000, Seconds: 6, Squares: 16}
			f.Stages, f.Server.Intake, f.Server.Transactions, f.Server.Commits = stages(5, 800, 1, 0.01, 5), stalled, stalled, result.Timed{Count: 1000, Seconds: 10}
		}, result.LimitEtcd, ""},
		"a small backlog":    {func(f *figures) { f.Backlog = 8 }, result.LimitBacklog, "at 8"},
		"a full cluster":     {func(f *figures) { f.Pods.Bound, f.Pods.Unschedulable = 7000, 3000 }, result.LimitRoom, "3000 of 10000"},
		"pods wait for room": {func(f *figures) { f.Stages, f.Retries = stages(1, 5, 1900, 0.01, 5), 9000 }, result.LimitRoom, "9000 attempts"},
		"other pods are no failed attempts": {func(f *figures) {
			f.Stages, f.Cycles, f.Moving = stages(1, 5, 1900, 0.01, 5), &result.Timed{Count: 15_000, Seconds: 1}, &result.Moving{OtherPods: 5000}
		}, result.LimitUnknown, "other pods bound meanwhile: 5000"},
		"an idle queue":                   {func(f *figures) { f.Stages = stages(1, 5, 1900, 0.01, 5) }, result.LimitUnknown, "only 1%"},
		"a storm cut short":               {func(f *figures) { f.Pods.Pending = 3 }, result.LimitUnknown, "no verdict"},
		"a rate that is held":             {func(f *figures) { f.Saturated, f.Rate = false, 1000 }, result.LimitNone, "to be created (1.5 s of 2.0 s)"},
		"a restarted fakeapi":             {func(f *figures) { f.Server = nil }, result.LimitUnknown, "lost"},
		"429s":                            {func(f *figures) { f.Stages, f.Server.Throttled = stages(1, 5, 1, 0.01, 1900), 70 }, result.LimitAPI, "70 requests"},
		"a limit with allowance to spare": {func(f *figures) { f.Stages, f.ClientQPS = stages(1, 5, 1, 0.01, 1900), 50 }, result.LimitEtcd, ""},
		"a cycle on another host":         {func(f *figures) { acrossHosts(f, 1900, 0.9) }, result.LimitCycle, "90%"},
		"etcd on another host":            {func(f *figures) { acrossHosts(f, 1, 0.01) }, result.LimitEtcd, ""},
		"an existing server":              {func(f *figures) { f.Stages, f.Server, f.ExistingServer = nil, nil, true }, result.LimitAPI, "its etcd or the network"},
		"preemptors wait for their victims": {func(f *figures) {
			f.Stages, f.Retries, f.Preempted = stages(1, 5, 1900, 0.01, 5), 10_500, 30_000
		}, result.LimitPreemption, "30000 pods were evicted"},
		"a stranger on an existing server": {func(f *figures) {
			f.Stages, f.Server, f.ExistingServer, f.Scheduler = nil, nil, true, "mine"
		}, result.LimitUnknown, "does not tell"},
		"a limit on an existing server": {func(f *figures) { f.Stages, f.Server, f.ExistingServer, f.ClientQPS = nil, nil, true, 1000 }, result.LimitClient, ""},
	} {
		f := slowEtcd()
		c.change(&f)
		if got := Judge(f.Cell, f.Strain); got.Limit != c.want || !strings.Contains(got.Evidence, c.says) {
			t.Errorf("%s: got %s, want %s and %q: %s", name, got.Limit, c.want, c.says, got.Evidence)
		}
	}
}
