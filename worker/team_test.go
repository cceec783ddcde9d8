package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/worker"
)

// member is a running worker and its metrics.
type member struct {
	c        *testCluster
	registry *prometheus.Registry
	stop     func()
}

func (c *testCluster) join(opts worker.Options) member {
	registry := prometheus.NewRegistry()
	opts.Metrics, opts.NoEvents = registry, true
	return member{c, registry, c.runWorker(opts)}
}

func (c *testCluster) team(size int, opts worker.Options) (team []member) {
	for i := range size {
		opts.Seed = uint64(i)
		team = append(team, c.join(opts))
	}
	for _, m := range team {
		m.await("members", size)
	}
	return team
}

func (m member) metric(name string) (sum int) {
	families, err := m.registry.Gather()
	m.c.must(err)
	for _, family := range families {
		if family.GetName() == "schedworker_"+name {
			for _, metric := range family.GetMetric() {
				sum += int(metric.GetCounter().GetValue() + metric.GetGauge().GetValue())
			}
		}
	}
	return sum
}

func (m member) await(name string, want int) {
	m.c.t.Helper()
	eventually(m.c, fmt.Sprint(name, " to be ", want), func() (int, bool) { got := m.metric(name); return got, got == want })
}

// addPods creates pods of one CPU, many at a time, with the label app.
func (c *testCluster) addPods(app string, count int, edit func(*corev1.PodSpec)) {
	var creates errgroup.Group
	creates.SetLimit(64)
	for i := range count {
		requests := corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("1")}}
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(app, i), Labels: map[string]string{"app": app}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause", Resources: requests}}},
		}
		if edit != nil {
			edit(&pod.Spec)
		}
		creates.Go(func() error {
			_, err := c.pods().Create(c.t.Context(), pod, metav1.CreateOptions{})
			return err
		})
	}
	c.must(creates.Wait())
}

// awaitPlaced returns how many of an app's pods are on each node, once all are bound.
func (c *testCluster) awaitPlaced(app string) map[string]int {
	c.t.Helper()
	return eventually(c, "the pods of "+app, func() (map[string]int, bool) {
		list, err := c.pods().List(c.t.Context(), metav1.ListOptions{LabelSelector: "app=" + app})
		c.must(err)
		hosted := map[string]int{}
		for i := range list.Items {
			hosted[list.Items[i].Spec.NodeName]++
		}
		return hosted, hosted[""] == 0
	})
}

func TestEightWorkersFillAClusterUnderSpreadAndAntiAffinity(t *testing.T) {
	for name, team := range map[string]worker.Team{
		"default": {}, "shards": {Shards: true}, "stale best of 3": {BestOf: 3, Staleness: 20 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			const nodes = 24
			c := newCluster(t)
			for i := range nodes {
				c.addNode(fmt.Sprint("n", i), "5")
			}
			members := c.team(8, worker.Options{Team: team})
			app := func(name string) *metav1.LabelSelector {
				return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
			}
			c.addPods("apart", nodes, func(spec *corev1.PodSpec) {
				spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
					RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: app("apart")}},
				}}
			})
			c.addPods("even", 4*nodes, func(spec *corev1.PodSpec) {
				spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
					{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: app("even")},
				}
			})
			for app, want := range map[string]int{"apart": 1, "even": 4} {
				for node, got := range c.awaitPlaced(app) {
					if got != want {
						t.Errorf("%s has %d pods of %s; want %d", node, got, app, want)
					}
				}
			}
			for i, m := range members {
				if m.metric("attempts_total") == 0 {
					t.Errorf("worker %d did nothing", i)
				}
			}
		})
	}
}

func TestOnlyTheCheckKeepsStaleWorkersFromOverfillingANode(t *testing.T) {
	t.Parallel()
	for _, unchecked := range []bool{false, true} {
		c := newCluster(t)
		c.addNode("n", "1")
		team := c.team(2, worker.Options{Team: worker.Team{Staleness: 2 * time.Second, Unchecked: unchecked}})
		c.addPods("p", 40, nil)
		if unchecked {
			team[0].await("bindings_total", 1)
			team[1].await("bindings_total", 1)
			continue
		}
		team[0].await("queued_pods", 39)
		team[1].await("queued_pods", 0)
		eventually(c, "one binding and a conflict", func() (string, bool) {
			bound, refused := team[0].metric("bindings_total")+team[1].metric("bindings_total"), team[0].metric("conflicts_total")+team[1].metric("conflicts_total")
			return fmt.Sprint(bound, refused), bound == 1 && refused > 0
		})
	}
}

// cutOff starts a worker whose writes fail while the switch is on, which is how a frozen one looks to the others.
func (c *testCluster) cutOff(batches bool, frozen *atomic.Bool) member {
	return c.join(worker.Options{REST: c.intercept(batches, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if frozen.Load() {
			http.Error(w, "cut off", http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	}, func(r *http.Request) bool { return r.Method != http.MethodGet })})
}

func TestASilentWorkersPodsAreAdoptedAndItRejoins(t *testing.T) {
	t.Parallel()
	inBothProtocols(t, func(t *testing.T, batches bool) {
		t.Parallel()
		c := newCluster(t)
		c.addNode("n", "100")
		var frozen atomic.Bool
		silent, other := c.cutOff(batches, &frozen), c.cutOff(batches, new(atomic.Bool))
		frozen.Store(true)
		c.addPods("p", 40, nil)
		c.awaitPlaced("p")
		other.await("members", 1)

		frozen.Store(false)
		silent.await("members", map[bool]int{true: 2, false: 0}[batches])
		other.stop()
		c.addPods("q", 40, nil)
		c.awaitPlaced("q")
	})
}

func TestAWorkerLeavesAtOnceAndOtherNamesAreNoPeers(t *testing.T) {
	c := newCluster(t)
	stranger := c.join(worker.Options{Config: &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{{SchedulerName: new("other")}}}})
	team := c.team(2, worker.Options{})
	team[0].stop()
	leases, err := c.all.CoordinationV1().Leases(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{})
	c.must(err)
	if len(leases.Items) != 2 || stranger.metric("members") != 1 {
		t.Errorf("%d leases are left, and the stranger counts %d members", len(leases.Items), stranger.metric("members"))
	}
	team[1].await("members", 1)
}

func TestPreemptorsOfSeveralWorkersEachEvictOnePod(t *testing.T) {
	const nodes, preemptors = 12, 8
	c := newCluster(t)
	for i := range nodes {
		c.addNode(fmt.Sprint("n", i), "1")
	}
	c.team(4, worker.Options{})
	c.addPods("low", nodes, func(spec *corev1.PodSpec) { spec.TerminationGracePeriodSeconds = new(int64(0)) })
	c.awaitPlaced("low")
	c.addPods("high", preemptors, c.priority("high", 10))
	if high, low := c.awaitPlaced("high"), c.awaitPlaced("low"); len(high) != preemptors || len(low) != nodes-preemptors {
		t.Errorf("preemptors are on %v, and survivors on %v", high, low)
	}
}

func TestABindingWaitsAsLongAsRetryAfterSays(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	var refusedAt atomic.Pointer[time.Time]
	c.runWorker(worker.Options{REST: c.proxy(true, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if refusedAt.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "later", http.StatusTooManyRequests)
			return
		}
		if waited := time.Since(*refusedAt.Load()); waited < time.Second {
			t.Errorf("sent again after %v", waited)
		}
		server.ServeHTTP(w, r)
	})})
	c.addPod("p")
	c.await("p", "on n")
}

func TestAWorkerStandsByOnARealAPIServer(t *testing.T) {
	t.Parallel()
	c := &testCluster{t: t}
	c.connect(realstack.Start(t).REST)
	c.addNode("n", "100")
	leader, standby := c.join(worker.Options{}), c.join(worker.Options{Team: worker.Team{Size: 2}})
	c.addPods("p", 10, nil)
	c.awaitPlaced("p")
	if attempts := standby.metric("attempts_total"); attempts > 0 {
		t.Errorf("the standby made %d attempts", attempts)
	}
	leader.stop()
	c.addPods("q", 10, nil)
	c.awaitPlaced("q")

	config := &configv1.KubeSchedulerConfiguration{}
	config.LeaderElection.ResourceNamespace = "missing"
	if err := worker.Run(t.Context(), worker.Options{REST: c.config, Config: config}); err == nil || !strings.Contains(err.Error(), "Lease missing/kube-scheduler") {
		t.Errorf("without its namespace: %v", err)
	}
}
