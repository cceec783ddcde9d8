package bench

import (
	"fmt"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

const unlike = `
The real stack is kube-apiserver and kube-scheduler, with its client limits lifted, on the same build of
etcd with fsync on. It gets fewer pods, being no slower on an emptier cluster. Unlike Podstorm, it also
  - takes each pod and binding as an HTTPS request, and commits each in a transaction of its own;
  - runs the default admission plugins, less the two that need controllers, and validates every field;
  - tracks managed fields, converts versions, and feeds its watches from etcd's;
  - writes an event for each pod, which schedworker does here only where a row says so.
Its clients are administrators, so it spends nothing on RBAC or on fair queuing. Neither side runs kubelets.
fakeapi lets kube-scheduler's bindings wait to share a commit, for up to 1% of the pod's wait and 20 ms.
That saves CPU behind a backlog, and none at 200 pods/s.`

// BenchmarkVersus gives each piece of work to Podstorm and then to the real stack, round after round.
func BenchmarkVersus(b *testing.B) {
	testpeer.Find(b, kubeAPIServer)
	testpeer.Find(b, sweep.KubeScheduler)
	for b.Loop() {
		var t table
		for range *rounds {
			compareBasic(b, &t)
			compareRates(b, &t, "spread", "spread", nil, 50)
			compareRates(b, &t, "anti-affinity", "anti-affinity", nil, 50)
			compareRates(b, &t, "basic at 100%", "basic", []int{100}, 50)
			compareRates(b, &t, "mixed", "mixed", nil, 20)
			compareLatency(b, &t)
		}
		t.judge(b)
		fmt.Println(unlike)
	}
}

func compareRates(b *testing.B, t *table, label, name string, percentages []int, least float64) {
	ours := onPodstorm(b, name, profile.Overrides{Percentages: percentages})
	theirs := onKubernetes(b, name, profile.Overrides{Percentages: percentages, Pods: new(2000)})
	t.note(label+", pods/s: Podstorm / real", ours.PodsPerSecond, theirs.PodsPerSecond, target{least: least})
}

func compareBasic(b *testing.B, t *table) {
	fewer := profile.Overrides{Pods: new(4000), Schedulers: []string{sweep.KubeScheduler}}
	withEvents, ours := onPodstorm(b, "basic", profile.Overrides{Events: new(true)}), onPodstorm(b, "basic", profile.Overrides{})
	reached, ceiling := writeRates(b, ours)
	theirs, hosted := onKubernetes(b, "basic", fewer), onPodstorm(b, "basic", fewer)

	t.note("basic, pods/s: Podstorm / real", ours.PodsPerSecond, theirs.PodsPerSecond, target{least: 30})
	t.note("basic with events, pods/s: Podstorm / real", withEvents.PodsPerSecond, theirs.PodsPerSecond, target{})
	t.note("basic, etcd writes/s: Podstorm / etcd's ceiling", reached, ceiling, target{})
	t.note("a fresh cell is ready, s: real / Podstorm", theirs.SetupSeconds, ours.SetupSeconds, target{least: 5})
	t.note("kube-scheduler, pods/s: on fakeapi / real", hosted.PodsPerSecond, theirs.PodsPerSecond, target{least: 1.5})
	compareServers(b, t, "kube-scheduler", hosted, theirs, target{most: 0.25})
}

func compareServers(b *testing.B, t *table, label string, hosted, theirs result.Cell, want target) {
	t.note(label+", server and etcd CPU, µs/pod: fakeapi / real",
		cpuPerPod(b, hosted, roles.API.Name, roles.Etcd.Name), cpuPerPod(b, theirs, kubeAPIServer, roles.Etcd.Name), want)
}

func compareLatency(b *testing.B, t *table) {
	const seconds = 15
	at := func(rate sweep.Rate, schedulers ...string) profile.Overrides {
		return profile.Overrides{Rates: []sweep.Rate{rate}, Pods: new(int(rate) * seconds), Schedulers: schedulers}
	}
	faster, ours := onPodstorm(b, "basic", at(2000)), onPodstorm(b, "basic", at(200))
	theirs, hosted := onKubernetes(b, "basic", at(200)), onPodstorm(b, "basic", at(200, sweep.KubeScheduler))
	t.note("p99 at 200 pods/s, ms: Podstorm / real", float64(ours.LatencyMs.P99), float64(theirs.LatencyMs.P99), target{most: 1})
	t.note("Podstorm's p99, ms: at 2,000 / at 200 pods/s", float64(faster.LatencyMs.P99), float64(ours.LatencyMs.P99), target{most: 3})
	compareServers(b, t, "kube-scheduler at 200 pods/s", hosted, theirs, target{})
}
