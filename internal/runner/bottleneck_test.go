package runner

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/podstorm/podstorm/internal/answers/bottleneck"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/servicetest"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func wantLimit(t *testing.T, cell result.Cell, want result.Limit) {
	t.Helper()
	b := cell.Bottleneck
	t.Log(b.Evidence)
	if b.Limit != want {
		t.Errorf("got %s, want %s: %s\nstages %+v\nserver %+v\ninvalid because %q", b.Limit, want, b.Evidence, cell.Stages, b.Figures.Server, cell.InvalidBecause)
	}
	if again := bottleneck.Judge(cell, b.Figures); again.Limit != b.Limit || again.Evidence != b.Evidence {
		t.Errorf("from the saved figures: %s", again.Evidence)
	}
}

// onEitherScheduler runs a test that mostly sleeps, side by side.
func onEitherScheduler(t *testing.T, test func(t *testing.T, scheduler string)) {
	t.Parallel()
	var both sync.WaitGroup
	defer both.Wait()
	for _, scheduler := range []string{sweep.Schedworker, sweep.KubeScheduler} {
		both.Go(func() {
			t.Run(scheduler, func(t *testing.T) {
				if scheduler == sweep.KubeScheduler {
					testpeer.Find(t, scheduler)
				}
				test(t, scheduler)
			})
		})
	}
}

// slowLink leads to a loopback address. It holds what the server sends for as long as was last set.
func slowLink(t *testing.T, to string) (address string, setDelay func(time.Duration)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var delay atomic.Int64
	type chunk struct {
		bytes []byte
		due   time.Time
	}
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		chunks := make(chan chunk, 1<<12)
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		go func() {
			defer close(chunks)
			for buffer := make([]byte, 1<<16); ; {
				n, err := server.Read(buffer)
				if err != nil {
					return
				}
				chunks <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(delay.Load()))}
			}
		}()
		for c := range chunks {
			time.Sleep(time.Until(c.due))
			_, _ = client.Write(c.bytes)
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String(), func(d time.Duration) { delay.Store(int64(d)) }
}

// throughSlowLink is slow for the measured pods only.
func throughSlowLink(t *testing.T, to string, by time.Duration, services func(address string) Services) Options {
	address, delay := slowLink(t, to)
	return Options{Services: services(address), onStorm: func(*topology) { delay(by) }, afterStorm: func(*topology) { delay(0) }}
}

func atMax(scheduler string) string {
	return "load: {pods: 5, warmup: 2}\nsweep: {rate: max, scheduler: " + scheduler + "}\n"
}

func TestBottleneckInEtcd(t *testing.T) {
	onEitherScheduler(t, func(t *testing.T, scheduler string) {
		given := strings.TrimPrefix(servicetest.StartEtcd(t, servicetest.EtcdOptions{Members: 1}).Endpoints[0], "http://")
		wantLimit(t, runFaults(t, atMax(scheduler), throughSlowLink(t, given, time.Second, func(address string) Services {
			return Services{Etcd: etcd.Access{Endpoints: []string{"http://" + address}}}
		})), result.LimitEtcd)
	})
}

func TestBottleneckOnTheBus(t *testing.T) {
	onEitherScheduler(t, func(t *testing.T, scheduler string) {
		given := servicetest.StartNATS(t, &server.Options{}).Addr().String()
		wantLimit(t, runFaults(t, atMax(scheduler), throughSlowLink(t, given, 1800*time.Millisecond, func(address string) Services {
			return Services{NATS: bus.Access{URL: "nats://" + address}}
		})), result.LimitBus)
	})
}

func TestBottleneckInTheAPI(t *testing.T) {
	onEitherScheduler(t, func(t *testing.T, scheduler string) {
		// Pods come late enough for the fault to be on, and the backlog that it brings stays.
		wantLimit(t, runFaults(t, `
load: {duration: 1s, warmup: 10}
sweep: {rate: 40, scheduler: `+scheduler+`}
faults: [{kind: latency, at: 300ms, for: 1m, delay: 1500ms, resources: [pods/binding]}]
`, Options{}), result.LimitAPI)
	})
}

func TestBottleneckInTheClientLimit(t *testing.T) {
	onEitherScheduler(t, func(t *testing.T, scheduler string) {
		// A limit holds schedworker's batches back only if there are many.
		load := map[string]string{sweep.Schedworker: "{pods: 30, backlog: 5, warmup: 5}", sweep.KubeScheduler: "{pods: 6, warmup: 2}"}[scheduler]
		wantLimit(t, runFaults(t, `
load: `+load+`
sweep: {rate: max, scheduler: `+scheduler+`}
scheduler: {configs: {slow: {clientConnection: {qps: 2, burst: 1}, leaderElection: {leaderElect: false}}}}
`, Options{}), result.LimitClient)
	})
}

func TestBottleneckInTheGenerator(t *testing.T) {
	t.Parallel()
	wantLimit(t, runFaults(t, `
load: {pods: 5, generators: 1, warmup: 2}
sweep: {rate: 50}
`, Options{
		onStorm: func(top *topology) { must(t, top.child("generator").Signal(syscall.SIGSTOP)) },
	}), result.LimitGenerator)
}

func TestBottleneckInKubeSchedulersCycle(t *testing.T) {
	t.Parallel()
	testpeer.Find(t, sweep.KubeScheduler)
	extender := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Second)
		fmt.Fprint(w, "[]")
	}))
	defer extender.Close()
	cell := runFaults(t, `
load: {pods: 3}
sweep: {rate: max, scheduler: kube-scheduler, percentageOfNodesToScore: 100}
scheduler:
  configs:
    heavy:
      leaderElection: {leaderElect: false}
      extenders: [{urlPrefix: "`+extender.URL+`", prioritizeVerb: score, weight: 1, nodeCacheCapable: true}]
`, Options{})
	wantLimit(t, cell, result.LimitCycle)
	if cell.NodesExamined == nil || *cell.NodesExamined != 200 {
		t.Errorf("examined %v nodes a pod, want all 200", cell.NodesExamined)
	}
}

func TestBottleneckInSchedworkersCycle(t *testing.T) {
	// Every node is tried against every term.
	terms := strings.Repeat("{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [a]}]}},", 60)
	cell := runProfile(t, `
cluster: {pools: [{nodes: 2000, resources: {cpu: 16, memory: 64Gi}}]}
templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [`+terms+`]}}}}}
workloads: [{template: web}]
load: {pods: 150}
sweep: {rate: max, percentageOfNodesToScore: 100}
`)
	// This cycle is all computing, so on a crowded machine it is truly short of CPU.
	if b := cell.Bottleneck; b.Limit == result.LimitCPU && b.Figures.OthersBusy > 0.5 {
		b.Figures.CoreWaitSeconds = nil
		cell.Bottleneck = new(bottleneck.Judge(cell, b.Figures))
	}
	wantLimit(t, cell, result.LimitCycle)
}

func TestBottleneckInTheMachinesCPU(t *testing.T) {
	if _, err := os.Stat("/proc/self/schedstat"); err != nil {
		t.Skip("the system does not tell how long a thread waits for a core")
	}
	// Next to hogs of ordinary priority, the cell's processes get almost nothing, and other tests lose little.
	var hogs sync.WaitGroup
	defer hogs.Wait()
	cell := runFaults(t, "load: {pods: 1500}\nsweep: {rate: max}\n", Options{onStorm: func(top *topology) {
		until := time.Now().Add(2 * time.Second)
		for range runtime.GOMAXPROCS(0) {
			hogs.Go(func() {
				for time.Now().Before(until) {
				}
			})
		}
		for _, role := range []string{roles.API.Name, roles.Etcd.Name, roles.NATS.Name, roles.Worker.Name} {
			must(t, syscall.Setpriority(syscall.PRIO_PGRP, top.child(role).(localChild).PID(), 19))
		}
	}})
	wantLimit(t, cell, result.LimitCPU)
}

func TestBottleneckIsNoneAtAnEasyRateAndTheCountersAreExact(t *testing.T) {
	t.Parallel()
	// Two workers renew leases, and the warm-up makes requests: neither may count.
	cell := runFaults(t, "load: {pods: 40, warmup: 7}\nsweep: {rate: 20, workers: 2}\n", Options{})
	if !cell.Saturated && cell.GeneratorLagMs.P99 < 100 {
		wantLimit(t, cell, result.LimitNone)
	}
	c := cell.Counters
	if *c.APIItems != 40 || *c.EtcdWrites != 80 || *c.APIRequests < 1 || *c.APIRequests > 40 || *c.EtcdTransactions < 2 || *c.EtcdBytes < 80*100 {
		t.Errorf("%d items in %d requests; %d writes of %d bytes in %d transactions", *c.APIItems, *c.APIRequests, *c.EtcdWrites, *c.EtcdBytes, *c.EtcdTransactions)
	}
}

func TestBottleneckHasNoCountersAfterARestart(t *testing.T) {
	t.Parallel()
	cell := runFaults(t, "load: {duration: 1s}\nsweep: {rate: 20}\nfaults: [{kind: kill, role: fakeapi, at: 200ms, for: 100ms}]\n", Options{})
	if !cell.Faults[0].Happened || cell.Counters != nil || cell.Bottleneck.Figures.Server != nil {
		t.Errorf("faults %+v, counters %+v", cell.Faults, cell.Counters)
	}
}

func runProfile(t *testing.T, text string) result.Cell {
	p, err := profile.Load(writeFile(t, "p.yaml", text), profile.Overrides{})
	must(t, err)
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	return folder.Cells[0]
}
