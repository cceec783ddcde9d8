package audit

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

func createdAt(second int64) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.CreationTimestamp = metav1.Unix(1e9+second, 0) }
}

func TestNewsOfANodeMayComeLateButNotEver(t *testing.T) {
	for want, change := range map[kind]func(*history){
		cordonedNode:     func(h *history) { h.editNode("n", cordoned(true)) },
		untoleratedTaint: func(h *history) { h.editNode("n", tainted(corev1.TaintEffectNoExecute)) },
		missingNode:      func(h *history) { h.deleteNode("n") },
	} {
		for _, c := range []struct {
			second       int64
			beforeListed bool
			accused      bool
		}{{10, false, false}, {12, false, false}, {13, false, true}, {10, true, true}} {
			h := newHistory()
			h.addNode("n")
			h.addNode("other")
			lag := NodeLag{Longest: 2 * time.Second, After: h.head}
			h.schedule("early", "other", createdAt(0))
			if change(h); c.beforeListed {
				lag.After = h.head
			}
			h.schedule("witness", "other", createdAt(10))
			h.schedule("late", "n", createdAt(c.second))
			evidence := h.evidence()
			evidence.NodeLag = lag
			if report := mustCheck(t, evidence); (report.Violations > 0) != c.accused || c.accused && report.Findings[0].kind != want {
				t.Errorf("%s, %+v: got %v", want, c, report.Findings)
			}
		}
	}
}

func TestOnlyThePodsOfTheProfilesDeploymentsAreKnown(t *testing.T) {
	ownedBy := func(uid types.UID) func(*corev1.Pod) {
		return func(p *corev1.Pod) {
			p.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web-1", UID: uid}}
		}
	}
	for name, c := range map[string]struct {
		tell func(*history)
		want kind
	}{
		"a replica": {func(h *history) { h.createPod("p", ownedBy("web")) }, ""},
		"a name that is drawn again": {func(h *history) {
			h.createPod("p", ownedBy("web"))
			h.deletePod("p")
			h.createPod("p", ownedBy("web"))
		}, ""},
		"a replica that does not fit": {func(h *history) {
			h.createPod("p", ownedBy("web"), asks("cpu", "5"))
			h.editPod("p", on("n"))
		}, overCapacity},
		"another Deployment's":            {func(h *history) { h.createPod("p", ownedBy("other")) }, strangePod},
		"one that only names a known set": {func(h *history) { h.createPod("p", ownedBy("made up")) }, strangePod},
	} {
		h := newHistory()
		h.addNode("n")
		for _, deployment := range []string{"web", "other"} {
			owners := []metav1.OwnerReference{{Kind: "Deployment", Name: deployment}}
			h.put(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: deployment + "-1", UID: types.UID(deployment), OwnerReferences: owners}})
		}
		c.tell(h)
		evidence := h.evidence()
		evidence.Deployed = func(_, name string) bool { return name == "web" }
		if report := mustCheck(t, evidence); (report.Violations == 0) != (c.want == "") || c.want != "" && report.Findings[0].kind != c.want {
			t.Errorf("%s: got %v, want %q", name, report.Findings, c.want)
		}
	}
}

// laggard is a naive scheduler that hears of changes to nodes in order, and up to lag late.
type laggard struct {
	*naive
	lag NodeLag
	// truth has the nodes that exist, and unheard what they were after each change that is still on its way.
	truth   map[string]map[string]string
	unheard []rumour
}

type rumour struct {
	at     time.Duration
	labels map[string]map[string]string
}

func newLaggard(seed uint64, nodes int) *laggard {
	s := newNaive(seed, nodes)
	return &laggard{naive: s, lag: NodeLag{Longest: 2 * time.Second, After: s.head}, truth: maps.Clone(s.labels)}
}

// unseen takes a step behind the scheduler's back.
func (s *laggard) unseen(step func()) {
	view := s.labels
	s.labels = s.truth
	step()
	s.labels, s.unheard = view, append(s.unheard, rumour{s.now, maps.Clone(s.truth)})
}

// pass lets time go by. Now and then, news comes sooner than it must.
func (s *laggard) pass(d time.Duration) {
	s.now += d
	for len(s.unheard) > 0 && (s.now-s.unheard[0].at >= s.lag.Longest || s.random.IntN(20) == 0) {
		s.labels, s.unheard = s.unheard[0].labels, s.unheard[1:]
	}
}

func (s *laggard) check(t rapid.TB) Report {
	for len(s.assumed) > 0 {
		s.settle(false)
	}
	evidence := s.evidence()
	evidence.NodeLag = s.lag
	return mustCheck(t, evidence)
}

func TestASchedulerThatHearsOfNodesLateIsNeverAccused(t *testing.T) {
	accusedWithoutLag := 0
	rapid.Check(t, func(t *rapid.T) {
		workloads := rapid.SliceOfN(rapid.Custom(anyWorkload), 1, 3).Draw(t, "workloads")
		s := newLaggard(rapid.Uint64().Draw(t, "seed"), 4)
		steps := s.steps(workloads, s.unseen)
		for range 400 {
			steps[s.random.IntN(len(steps))]()
			s.pass(time.Duration(s.random.IntN(400)) * time.Millisecond)
		}
		if report := s.check(t); report.Violations > 0 {
			t.Fatal(report.Findings)
		}
		s.lag = NodeLag{}
		accusedWithoutLag += min(1, s.check(t).Violations)
	})
	if accusedWithoutLag == 0 {
		t.Error("no history needed the allowance")
	}
}

func TestAnIgnoredRuleIsCaughtWhileEveryNodeIsReplaced(t *testing.T) {
	const nodes = 12
	for ignored, w := range map[kind]*workload{
		brokenSpread:       {app: "x", spreadOf: "x", skews: map[string]int{"zone": 1}},
		brokenAntiAffinity: {app: "x", shuns: "x", key: "host"},
		portConflict:       {app: "x", port: true},
	} {
		for _, ignores := range []kind{"", ignored} {
			s := newLaggard(1, nodes)
			s.ignores = ignores
			for i := range nodes {
				old := fmt.Sprint("n", i)
				s.unseen(func() { s.setNode(fmt.Sprint("new", i), s.truth[old]["zone"]) })
				for range 10 {
					s.create(w, "")
					s.decide()
					s.settle(false)
					s.pass(500 * time.Millisecond)
				}
				s.bound = slices.DeleteFunc(s.bound, func(evicted *task) bool {
					if evicted.node == old {
						s.deletePod(evicted.name)
					}
					return evicted.node == old
				})
				s.unseen(func() { s.dropNode(old) })
			}
			s.create(w, "")
			s.pass(time.Minute)
			s.create(w, "")
			s.decide()
			if report := s.check(t); (report.Violations > 0) != (ignores != "") || ignores != "" && report.Findings[0].kind != ignored {
				t.Errorf("%s, ignoring %q: got %v", ignored, ignores, report.Findings)
			}
		}
	}
}
