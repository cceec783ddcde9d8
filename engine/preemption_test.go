package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

const awaitsVictims = "preemption: not eligible due to a terminating pod on the nominated node."

// preempting has the pod "high" evicting "a" and "b", which fill the node "n".
func preempting(t *testing.T) (*harness, *engine.Eviction) {
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "cpu=2", ""))
	h.SetPod(fixture.On("n", fixture.Ranked(2, "a", "cpu=1")))
	h.SetPod(fixture.On("n", fixture.Ranked(1, "b", "cpu=1")))
	h.SetPod(fixture.Ranked(10, "high", "cpu=2"))
	h.expectDecisions(t, "high: Unschedulable")
	expect(t, "evictions", h.evicted(), "high: n [a b]")
	return h, h.evictions[0]
}

func (h *harness) evicted() string {
	var lines []string
	for _, e := range h.evictions {
		lines = append(lines, fmt.Sprint(e.Preemptor.Name, ": ", e.Node, " ", namesOf(e.Victims)))
	}
	return strings.Join(lines, "; ")
}

func (h *harness) lastNomination() string {
	if nomination := h.failures[len(h.failures)-1].Nomination; nomination != nil {
		return *nomination
	}
	return "unchanged"
}

func TestAPreemptorWaitsForItsEvictionAndKeepsItsRoom(t *testing.T) {
	h, eviction := preempting(t)
	expect(t, "message", h.lastMessage(), "0/1 nodes are available: 1 Insufficient cpu.")
	expect(t, "nomination", h.lastNomination(), "n")
	expect(t, "scheduler", h.failures[0].Scheduler, corev1.DefaultSchedulerName)
	h.DeletePod("a")
	h.expectDecisions(t)

	eviction.Done(nil) // ahead of the watch, which still shows b running
	h.expectDecisions(t, "high: Unschedulable")
	expect(t, "it awaits b", strings.HasSuffix(h.lastMessage(), awaitsVictims), true)
	expect(t, "nomination", h.lastNomination(), "unchanged")
	h.SetPod(fixture.Ranked(0, "thief", "cpu=1"))
	h.expectDecisions(t, "thief: Unschedulable")
	h.DeletePod("b")
	h.expectDecisions(t, "thief: Unschedulable", "high→n")
	expect(t, "evictions", len(h.evictions), 1)
}

func TestAFailedEvictionIsRepeatedAfterABackoff(t *testing.T) {
	h, eviction := preempting(t)
	eviction.Done(errors.New("forbidden"))
	h.expectDecisions(t)
	h.now = h.NextDue()
	h.expectDecisions(t, "high: Unschedulable")
	expect(t, "evictions", h.evicted(), "high: n [a b]; high: n [a b]")
}

func TestAHigherPreemptorDisplacesANominee(t *testing.T) {
	h, eviction := preempting(t)
	eviction.Done(nil)
	h.SetPod(fixture.Ranked(20, "higher", "cpu=2"))
	h.expectDecisions(t, "higher: Unschedulable", "high: Unschedulable")
	expect(t, "evictions", h.evicted(), "high: n [a b]; higher: n [a b]")
	expect(t, "displaced", h.evictions[1].Displaced[0].Name, "high")
	expect(t, "nomination of high", h.lastNomination(), "")
}

func TestRoomIsGivenUpWithTheNomination(t *testing.T) {
	for name, end := range map[string]func(*harness){
		"deleted":          func(h *harness) { h.DeletePod("high") },
		"bound by a rival": func(h *harness) { h.SetPod(fixture.On("m", fixture.Ranked(10, "high", "cpu=2"))) },
	} {
		h, _ := preempting(t)
		h.DeletePod("a")
		h.SetPod(fixture.Ranked(0, "low", "cpu=1"))
		h.expectDecisions(t, "low: Unschedulable")
		end(h)
		expect(t, name, h.settle(), []string{"low→n"})
	}
}

func TestNominationsAndVictimsAreReadAtTheStart(t *testing.T) {
	for reason, want := range map[string]string{corev1.PodReasonPreemptionByScheduler: "", "EvictionByEvictionAPI": "high: n [leaving]"} {
		h := newHarness(t, 0)
		leaving, high := fixture.On("n", fixture.Ranked(0, "leaving", "cpu=1")), fixture.Ranked(10, "high", "cpu=2")
		leaving.DeletionTimestamp = &metav1.Time{}
		leaving.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason}}
		high.Status.NominatedNodeName = "n"
		h.ReplacePods([]*corev1.Pod{fixture.Ranked(10, "equal", "cpu=1"), high, leaving})
		h.SetNode(fixture.Node("n", "cpu=2", ""))
		h.expectDecisions(t, "equal: Unschedulable", "high: Unschedulable")
		expect(t, "evictions", h.evicted(), want)
	}
}

func TestMessagesOfAPreemptionThatFails(t *testing.T) {
	const filtered = "0/3 nodes are available: 3 Insufficient cpu. no new claims to deallocate, preemption: "
	never, claimant := fixture.Ranked(10, "p", "cpu=2"), fixture.Ranked(10, "p", "")
	never.Spec.PreemptionPolicy = new(corev1.PreemptNever)
	claimant.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "x"}}}}
	for want, pod := range map[string]*corev1.Pod{
		filtered + "0/3 nodes are available: 1 Insufficient cpu, 1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling.": fixture.Ranked(10, "p", "cpu=2"),
		filtered + "0/3 nodes are available: 1 Preemption is not helpful for scheduling, 2 No preemption victims found for incoming pod.":                     fixture.Ranked(0, "p", "cpu=2"),
		filtered + "not eligible due to preemptionPolicy=Never.":                                                                                              never,
		`0/3 nodes are available: persistentvolumeclaim "x" not found. not found`:                                                                             claimant,
	} {
		h := newHarness(t, 0)
		for name, size := range map[string]string{"small": "cpu=1", "mixed": "cpu=2", "senior": "cpu=2"} {
			h.SetNode(fixture.Node(name, size, ""))
			h.SetPod(fixture.On(name, fixture.Ranked(10, name, "cpu=1")))
		}
		h.SetPod(fixture.On("mixed", fixture.Ranked(0, "low", "cpu=1")))
		h.SetPod(pod)
		h.expectDecisions(t, "p: Unschedulable")
		expect(t, "message", h.lastMessage(), want)
	}
}

// holdLow keeps pods without a priority waiting in Permit.
type holdLow struct{}

func (holdLow) Name() string { return "HoldLow" }

func (holdLow) Permit(b *engine.Binding) *engine.Status {
	if b.Pod.Spec.Priority == nil {
		return engine.Wait(time.Minute)
	}
	return nil
}

func TestAWaitingVictimIsRejectedAndNotDeleted(t *testing.T) {
	h := newHarness(t, 0, holdLow{})
	h.SetNode(fixture.Node("n", "cpu=1", ""))
	h.SetPod(fixture.Pod("low", "cpu=1"))
	h.expectDecisions(t)
	h.SetPod(fixture.Ranked(1, "high", "cpu=1"))
	h.expectDecisions(t, "high: Unschedulable", "low: Unschedulable", "high→n")
	expect(t, "message", h.lastMessage(), "0/1 nodes are available: 1 preempted.")
	expect(t, "evictions", h.evicted(), "")
}

// nodesTried notes the nodes that pass the built-in filters, as on a full cluster only a what-if's do.
type nodesTried map[cluster.NodeID]bool

func (nodesTried) Name() string { return "NodesTried" }

func (tried nodesTried) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for _, node := range batch.Nodes {
		tried[node] = true
	}
}

func TestCandidatesAreSampledFromARandomStart(t *testing.T) {
	for _, c := range []struct {
		nodes, want int
		budgets     []metav1.Object
	}{{60, 60, nil}, {500, 100, nil}, {1500, 150, nil}, {500, 500, []metav1.Object{budgetOf("all", "app=a", 0, "")}}} {
		tried, chosen := nodesTried{}, map[string]bool{}
		h := newHarness(t, 0, tried)
		h.SetObject(budgetOf("unlisted", "app=a", 0, ""))
		h.ReplaceObjects(&policyv1.PodDisruptionBudget{}, c.budgets)
		for i := range c.nodes {
			low := fixture.Pod(fmt.Sprint(i), "")
			low.Labels = fixture.Pairs("app=a")
			h.SetNode(fixture.Node(low.Name, "pods=1", ""))
			h.SetPod(fixture.On(low.Name, low))
		}
		for i := range 5 {
			clear(tried)
			h.SetPod(fixture.Ranked(1, "high", ""))
			h.expectDecisions(t, "high: Unschedulable")
			expect(t, fmt.Sprint("nodes tried of ", c.nodes), len(tried), c.want)
			chosen[h.evictions[i].Node] = true
			h.DeletePod("high")
		}
		expect(t, "the choice varies", len(chosen) > 2, true)
	}
}

func TestAVictimFreesAPortThatItShares(t *testing.T) {
	listening := func(priority int32, name string) *corev1.Pod {
		pod := fixture.Ranked(priority, name, "")
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{HostPort: 80}}
		return pod
	}
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "", ""))
	h.SetPod(fixture.On("n", listening(0, "low")))
	h.SetPod(fixture.On("n", listening(9, "senior")))
	h.SetPod(listening(5, "p"))
	h.expectDecisions(t, "p: Unschedulable")
	expect(t, "evictions", h.evicted(), "p: n [low]")

	h.DeletePod("low")
	h.evictions[0].Done(nil)
	h.expectDecisions(t, "p: Unschedulable") // the what-if did not take the port from senior
}

// freeSlots prepares in PreFilter what its Filter reads, so it goes wrong if a what-if is left in it.
type freeSlots struct {
	cluster *cluster.Cluster
	taken   int
}

func (*freeSlots) Name() string { return "FreeSlots" }

func (p *freeSlots) PreFilter(*cluster.Pod) ([]string, *engine.Status) {
	p.taken = 0
	for _, node := range p.cluster.Order() {
		p.taken += len(p.cluster.Pods(node))
	}
	return nil, nil
}

func (p *freeSlots) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i := range batch.Nodes {
		if p.taken > 0 {
			batch.Reject(i, engine.Unschedulable("the cluster's one slot is taken"))
		}
	}
}

func TestANomineeCountsOnlyWhileItsOwnNodeIsFiltered(t *testing.T) {
	c := cluster.New()
	framework, err := engine.NewFramework(c, engine.Profile{Plugins: []engine.PluginSpec{specOf(&freeSlots{cluster: c})}})
	expect(t, "error", err, nil)
	c.SetNode(fixture.Node("held", "", ""))
	c.SetNode(fixture.Node("free", "", ""))
	c.Nominate(c.NewPod(fixture.Pod("nominee", "")), "held")
	verdict, err := framework.Explain(c.NewPod(fixture.Pod("p", "")))
	expect(t, "error", err, nil)
	expect(t, "feasible", verdict.Feasible, []string{"free"})
	expect(t, "rejected by", verdict.RejectedBy, map[string]string{"held": "FreeSlots"})
}
