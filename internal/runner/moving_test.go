package runner

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// hastened loads a profile with a short storm at rate max, and its steps four times as fast.
func hastened(t *testing.T, name, scheduler string) *profile.Profile {
	t.Helper()
	p, err := profile.Load(name, profile.Overrides{Pods: new(30), Rates: []sweep.Rate{sweep.Max}, Schedulers: []string{scheduler}})
	must(t, err)
	for i := range p.Steps {
		step := &p.Steps[i]
		for _, d := range []*metav1.Duration{&step.At, &step.For, &step.Boot, step.Toleration} {
			if d != nil {
				d.Duration /= 4
			}
		}
	}
	return p
}

// playOut runs one cell, and returns it with the cluster that it left.
func playOut(t *testing.T, opts Options) outcome {
	t.Helper()
	o := outcome{nodes: map[string]corev1.Node{}}
	opts.Out, opts.Progress = filepath.Join(t.TempDir(), "out"), io.Discard
	opts.afterStorm = func(top *topology) {
		core := top.client().CoreV1()
		pods, err := core.Pods("").List(t.Context(), metav1.ListOptions{})
		must(t, err)
		nodes, err := core.Nodes().List(t.Context(), metav1.ListOptions{})
		must(t, err)
		o.pods = pods.Items
		for _, node := range nodes.Items {
			o.nodes[node.Name] = node
		}
	}
	dir, err := Run(t.Context(), opts)
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	o.Cell = folder.Cells[0]
	return o
}

func playValid(t *testing.T, p *profile.Profile) outcome {
	t.Helper()
	o := playOut(t, Options{Profile: p})
	if !o.Valid {
		t.Fatalf("invalid because %q: %q", o.InvalidBecause, o.Findings)
	}
	return o
}

// movingOnBoth runs its cells side by side, since they mostly wait.
func movingOnBoth(t *testing.T, name string, edit func(*profile.Profile), check func(*testing.T, outcome)) {
	t.Parallel()
	for _, scheduler := range []string{sweep.Schedworker, sweep.KubeScheduler} {
		t.Run(scheduler, func(t *testing.T) {
			if t.Parallel(); scheduler == sweep.KubeScheduler {
				testpeer.Find(t, scheduler)
			}
			p := hastened(t, name, scheduler)
			if edit != nil {
				edit(p)
			}
			check(t, playValid(t, p))
		})
	}
}

func (o outcome) countPods(matches func(*corev1.Pod) bool) (count int) {
	for i := range o.pods {
		if matches(&o.pods[i]) {
			count++
		}
	}
	return count
}

func (o outcome) podsOf(app string) int {
	return o.countPods(func(pod *corev1.Pod) bool { return pod.Labels["app"] == app })
}

func (o outcome) wantAllAvailable(t *testing.T, replicas ...int) {
	t.Helper()
	for i, d := range o.Moving.Deployments {
		if last := d.Timeline[len(d.Timeline)-1]; last.Available != replicas[i] || last.Wanted != replicas[i] {
			t.Errorf("%s ends with %+v, want %d available", d.Name, last, replicas[i])
		}
	}
}

func TestNodeFailureReplacesTheDeploymentsPodsAndNoOthers(t *testing.T) {
	movingOnBoth(t, "node-failure", nil, func(t *testing.T, o outcome) {
		m := o.Moving
		o.wantAllAvailable(t, 90)
		if last := m.Nodes[len(m.Nodes)-1]; m.Nodes[0].Nodes != 30 || last.Nodes != 36 || last.Usable != 30 || o.podsOf("agent") != 36 {
			t.Errorf("nodes %+v, with %d agents", m.Nodes, o.podsOf("agent"))
		}
		if hours := m.Seconds / 3600; m.NodeHours <= 30*hours || m.NodeHours >= 36*hours {
			t.Errorf("%v node-hours in %v s", m.NodeHours, m.Seconds)
		}
		if r := m.Rescheduling; r.Lost < 6 || r.Replaced != r.Lost || r.BoundMs.Max < 499 || r.ReadyMs.Max <= r.BoundMs.Max || m.OtherPods < r.Lost {
			t.Errorf("%+v, bound after %+v, ready after %+v; %d other pods", r, r.BoundMs, r.ReadyMs, m.OtherPods)
		}
		if m.Unreplaced != 30-o.podsOf("batch") || m.Deployments[0].Lowest.Available >= 90 {
			t.Errorf("%d unreplaced with %d of 30 left; lowest %+v", m.Unreplaced, o.podsOf("batch"), m.Deployments[0].Lowest)
		}
		for _, h := range m.Happenings {
			for _, name := range h.Nodes {
				node := o.nodes[name]
				if failed := len(node.Spec.Taints) == 2 && node.Status.Conditions[0].Status == corev1.ConditionUnknown; failed != (h.Kind == "fail") || node.Spec.Unschedulable != (h.Kind == "drain") {
					t.Errorf("after %q, %s has %+v and %+v", h.Label, name, node.Spec, node.Status.Conditions)
				}
			}
		}
	})
}

func TestZoneOutageHoldsBackAStrictSpreadUntilTheZoneReturns(t *testing.T) {
	movingOnBoth(t, "zone-outage", nil, func(t *testing.T, o outcome) {
		m := o.Moving
		o.wantAllAvailable(t, 60, 60)
		if r := m.Rescheduling; r.Lost != 40 || r.Replaced != 40 || r.BoundMs.Max < 1499 {
			t.Errorf("%+v, bound after %+v", r, r.BoundMs)
		}
		if strict, adaptive := m.Deployments[0], m.Deployments[1]; strict.Lowest.Available != 40 || adaptive.Lowest.Available != 40 || strict.ShortSeconds < 1.5 {
			t.Errorf("%+v and %+v", strict, adaptive)
		}
		if o.skew("strict", corev1.LabelTopologyZone) != 0 {
			t.Errorf("strict ends as %v", o.tally("strict", corev1.LabelTopologyZone))
		}
	})
}

func TestAPodThatIsNeverReplacedCountsAsNever(t *testing.T) {
	t.Parallel()
	p := hastened(t, "zone-outage", sweep.Schedworker)
	p.Steps[0].For.Duration = 0
	m := playValid(t, p).Moving
	if r := m.Rescheduling; r.Lost != 40 || r.NeverReplaced < 18 || r.Replaced < 20 || r.BoundMs.P50 == result.Never || r.BoundMs.P90 != result.Never || r.ReadyMs.Max != result.Never {
		t.Errorf("%+v, bound after %+v", r, r.BoundMs)
	}
	if first := m.PendingBy[0]; first.Workload != "strict" || first.Still != m.Rescheduling.NeverReplaced || m.Pending[len(m.Pending)-1].Pods != first.Still {
		t.Errorf("pending %+v and %+v", m.PendingBy, m.Pending)
	}
}

func TestUpgradeReplacesEveryNodeWithinTheBudget(t *testing.T) {
	movingOnBoth(t, "upgrade", nil, func(t *testing.T, o outcome) {
		m := o.Moving
		o.wantAllAvailable(t, 40)
		zones := map[string]int{}
		for name, node := range o.nodes {
			if zones[node.Labels[corev1.LabelTopologyZone]]++; name < "node-00012" || node.Spec.Unschedulable {
				t.Errorf("%s is left, with %+v", name, node.Spec)
			}
		}
		if zones["zone-a"] != 4 || zones["zone-b"] != 4 || zones["zone-c"] != 4 || slices.ContainsFunc(m.Nodes, func(n result.NodeCount) bool { return n.Nodes < 12 || n.Nodes > 15 }) {
			t.Errorf("zones %v, nodes %+v", zones, m.Nodes)
		}
		if r, lowest := m.Rescheduling, m.Deployments[0].Lowest; r.Lost < 40 || r.Replaced != r.Lost || lowest.Available < 36 || lowest.Available == 40 {
			t.Errorf("%+v, lowest %+v", r, lowest)
		}
		if slices.ContainsFunc(m.BlockedDrains, func(b result.BlockedDrain) bool { return b.GaveUp || b.Budget != "default/web" }) {
			t.Errorf("blocked %+v", m.BlockedDrains)
		}
	})
}

func TestABudgetThatAllowsNothingStopsTheUpgrade(t *testing.T) {
	impatient := func(p *profile.Profile) { p.Steps[0].Timeout.Duration = time.Second }
	movingOnBoth(t, "blocked-drain", impatient, func(t *testing.T, o outcome) {
		m := o.Moving
		if len(m.BlockedDrains) != 1 || len(o.nodes) != 7 || !strings.HasSuffix(m.Happenings[0].Label, "stopped after 0") {
			t.Fatalf("blocked %+v, %d nodes, %+v", m.BlockedDrains, len(o.nodes), m.Happenings)
		}
		if b := m.BlockedDrains[0]; !b.GaveUp || b.Budget != "default/database" || b.PodsLeft == 0 || b.Seconds <= 0 || !o.nodes[b.Node].Spec.Unschedulable {
			t.Errorf("blocked %+v", b)
		}
		if database := m.Deployments[0]; database.Lowest.Available != 6 || database.ShortSeconds != 0 {
			t.Errorf("%+v", database)
		}
	})
}

func TestADrainedNodeLeavesASpreadThatHonoursTaints(t *testing.T) {
	// Two zones are drained and one of them also fails. If they still counted, as empty, the third could take no replacement.
	movingOnBoth(t, "zone-outage", func(p *profile.Profile) {
		p.Deployments = p.Deployments[1:]
		p.Steps = []profile.Step{
			{Do: profile.Drain, Zone: "zone-a", Timeout: p.Load.Timeout},
			{Do: profile.Drain, Zone: "zone-b", Timeout: p.Load.Timeout},
			{Do: profile.Fail, Zone: "zone-b", Toleration: &metav1.Duration{}},
		}
	}, func(t *testing.T, o outcome) {
		if o.wantAllAvailable(t, 60); o.Moving.Rescheduling.Replaced < 40 {
			t.Errorf("%+v", o.Moving.Rescheduling)
		}
		for name, node := range o.nodes {
			if want := map[string]int{"zone-a": 1, "zone-b": 3}[node.Labels[corev1.LabelTopologyZone]]; len(node.Spec.Taints) != want || node.Spec.Unschedulable != (want > 0) {
				t.Errorf("%s has %+v, want %d taints", name, node.Spec, want)
			}
		}
	})
}

func TestPodsThatCannotStartOnAFailedNodeDoNotHoldTheCell(t *testing.T) {
	t.Parallel()
	p := hastened(t, "node-failure", sweep.Schedworker)
	p.Templates["batch"].Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	p.Deployments, p.Steps, p.Prepare = nil, nil, []profile.Step{{Do: profile.Fail, Pool: "node", Toleration: &metav1.Duration{}}}
	if o := playValid(t, p); o.Pods.Bound != 30 || o.Moving.Unreplaced != 30 || o.StartupMs.P50 != result.Never {
		t.Errorf("%+v, %d unreplaced, started after %+v", o.Pods, o.Moving.Unreplaced, o.StartupMs)
	}
}

func TestStepsOnPodsAndObjects(t *testing.T) {
	movingOnBoth(t, "testdata/steps.yaml", nil, func(t *testing.T, o outcome) {
		m := o.Moving
		o.wantAllAvailable(t, 2)
		numbered := o.countPods(func(pod *corev1.Pod) bool {
			return pod.Namespace == "one" && pod.Spec.NodeName != "" && strings.HasSuffix(pod.Name, "."+strings.TrimPrefix(pod.Labels["slot"], "s"))
		})
		held := o.countPods(func(pod *corev1.Pod) bool { return pod.Namespace == "held" && pod.DeletionTimestamp != nil })
		slowly := o.countPods(func(pod *corev1.Pod) bool { return pod.Namespace == "two" })
		cycled := o.countPods(func(pod *corev1.Pod) bool { return pod.Namespace == "churn" })
		if numbered != 30 || held != 10 || slowly != 29 || cycled > 2 || len(o.nodes) < 9 || len(o.nodes) > 11 {
			t.Errorf("%d numbered, %d held, %d left of a slow deletion, %d of a cycle; %d nodes", numbered, held, slowly, cycled, len(o.nodes))
		}
		still := map[string]int{}
		for _, w := range m.PendingBy {
			still[w.Workload] = w.Still
		}
		if len(m.Happenings) != 12 || m.Happenings[0].End >= 0 || still["huge"] != 2 || still["gated"] != 3 || m.PendingSeconds < 4.99*m.Seconds {
			t.Errorf("%+v; pending %+v", m.Happenings, m.PendingBy)
		}
		if m.Rescheduling != nil || m.Deployments[0].Lowest.Share() != 1 {
			t.Errorf("scaling down counts as a loss: %+v, %+v", m.Rescheduling, m.Deployments)
		}
	})
}

func TestAClusterThatStandsStillAfterItsPreparationIsNotFollowed(t *testing.T) {
	t.Parallel()
	p := hastened(t, "testdata/small.yaml", sweep.Schedworker)
	p.Prepare = []profile.Step{{Do: profile.CreatePods, Template: "web", Count: 500, Until: profile.Bound}}
	o := playValid(t, p)
	if m := o.Moving; len(o.pods) != 550 || m.Seconds != 0 || m.OtherPods != 0 || m.PendingBy != nil || m.Happenings[0].Pods != 500 {
		t.Errorf("%d pods, %+v", len(o.pods), m)
	}
}

func TestStepsOutlastARestartOfTheAPIServer(t *testing.T) {
	t.Parallel()
	p := hastened(t, "node-failure", sweep.Schedworker)
	// The storm's pods must not be bound and deleted while the coordinator cannot watch.
	p.Templates["batch"].Spec.NodeSelector, p.Workloads[0].Expect = map[string]string{"no": "node"}, profile.Wait
	p.Faults = []profile.Fault{{Kind: profile.Kill, Role: profile.APIRole, At: metav1.Duration{Duration: 600 * time.Millisecond}, For: metav1.Duration{Duration: 500 * time.Millisecond}}}
	o := playValid(t, p)
	o.wantAllAvailable(t, 90)
	if r := o.Moving.Rescheduling; !o.Faults[0].Happened || len(o.nodes) != 36 || r.Lost < 6 || r.Replaced != r.Lost {
		t.Errorf("%+v, %d nodes, %+v", o.Faults, len(o.nodes), r)
	}
}

func TestAStepThatCannotBeCarriedOutMakesTheCellInvalid(t *testing.T) {
	t.Parallel()
	for reason, edit := range map[string]func(*profile.Profile){
		`steps[0], "drain", could not be carried out: it needs 7 nodes of pool node, and 6 are left`: func(p *profile.Profile) {
			p.Steps = []profile.Step{{Do: profile.Drain, Pool: "node", Count: 7}}
		},
		`prepare[0], "create 2 pods of huge", could not be carried out: nothing changed for 2s (load.timeout) with 2 pods not bound`: func(p *profile.Profile) {
			p.Prepare, p.Load.Timeout.Duration = []profile.Step{{Do: profile.CreatePods, Template: "huge", Count: 2, Until: profile.Bound}}, 2*time.Second
		},
	} {
		p := hastened(t, "testdata/steps.yaml", sweep.Schedworker)
		p.Deployments, p.Prepare, p.Steps = nil, nil, nil
		edit(p)
		cell := playOut(t, Options{Profile: p}).Cell
		if wantInvalid(t, cell, reason); cell.Violations != 0 {
			t.Errorf("findings %q", cell.Findings)
		}
	}
}

func TestStepsAreRefusedOnAnExistingServer(t *testing.T) {
	_, err := Run(t.Context(), Options{Profile: hastened(t, "upgrade", sweep.Schedworker), Server: &foreign.Server{}})
	if err == nil || !strings.Contains(err.Error(), "leave out --kubeconfig") {
		t.Errorf("got %v", err)
	}
}
