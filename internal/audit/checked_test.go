package audit

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apiext"
)

// bindChecked binds with fakeapi's mark.
func (h *history) bindChecked(name, node string) {
	h.pods[name].Annotations = map[string]string{apiext.CheckedAnnotation: "worker"}
	h.bind(name, node)
}

func (h *history) checkedEvidence() Evidence {
	evidence := h.evidence()
	evidence.Checked = true
	return evidence
}

// Each history is one that a lone scheduler may leave, and the check may not.
func TestOnlyAMarkedBindingIsJudgedInCommitOrder(t *testing.T) {
	type binder func(pod, node string)
	for want, write := range map[kind]func(*history, binder){
		cordonedNode: func(h *history, bind binder) {
			h.offer("p")
			h.editNode("a", cordoned(true))
			bind("p", "a")
		},
		missingNode: func(h *history, bind binder) {
			h.offer("p")
			h.deleteNode("a")
			bind("p", "a")
		},
		overCapacity: func(h *history, bind binder) {
			h.offer("p", asks("cpu", "3"))
			h.place("q", "a", asks("cpu", "3"))
			bind("p", "a")
		},
		brokenSpread: func(h *history, bind binder) {
			names := []string{"p", "q", "r", "s"}
			for _, name := range names {
				h.offer(name, app("x"), spreads("x", "zone", 1))
			}
			for i, node := range []string{"a", "a", "b", "b"} {
				bind(names[i], node)
			}
		},
		brokenPodAffinity: func(h *history, bind binder) {
			h.offer("db", app("db"))
			h.offer("p", seeks(termOf("db", "zone")))
			bind("p", "a")
			bind("db", "a")
		},
		brokenAntiAffinity: func(h *history, bind binder) {
			h.offer("p", app("x"))
			h.place("q", "a", shuns(termOf("x", "zone")))
			bind("p", "a")
		},
	} {
		t.Run(string(want), func(t *testing.T) {
			for _, c := range []struct{ marked, heeded bool }{{true, true}, {true, false}, {false, true}} {
				h := newHistory()
				h.addNode("a")
				h.addNode("b", inZone("b"))
				write(h, either(c.marked, h.bindChecked, h.bind))
				var got []kind
				for _, finding := range mustCheck(t, either(c.heeded, h.checkedEvidence(), h.evidence())).Findings {
					got = append(got, finding.kind)
				}
				if want := either(c.marked && c.heeded, []kind{want}, nil); !slices.Equal(got, want) {
					t.Errorf("%+v: got %v, want %v", c, got, want)
				}
			}
		})
	}
}

// allows judges a binding against the committed ones alone.
func (s *naive) allows(t *task, node string) bool {
	seen := slices.DeleteFunc(slices.Clone(s.bound), func(other *task) bool { return s.labels[other.node] == nil })
	return s.labels[node] != nil && s.spreadsWell(t, node, s.spreadCounts(t, seen)) && s.fits(t, node, seen)
}

// submit is a checked binding. A pod that is refused waits again.
func (s *naive) submit(t *task, node string) {
	switch {
	case t == nil || s.stored[s.keyOf(t.name)] == nil:
	case s.allows(t, node):
		s.bindChecked(t.name, node)
		t.node, s.bound = node, append(s.bound, t)
	default:
		s.waiting = append(s.waiting, t)
	}
}

// anyNode is the choice of a worker whose view is as stale as can be.
func (s *naive) anyNode() string {
	nodes := append(slices.Sorted(maps.Keys(s.labels)), "gone")
	return nodes[s.random.IntN(len(nodes))]
}

// A worker goes unchecked until others join. What it has under way by then is checked, like all that follows.
func TestWorkersThatJoinALoneOneAreNeverAccused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workloads := rapid.SliceOfN(rapid.Custom(anyWorkload), 1, 3).Draw(t, "workloads")
		for range 2 {
			s := newNaive(rapid.Uint64().Draw(t, "seed"), 4)
			steps, alone := s.steps(workloads, atOnce), s.random.IntN(100)
			for i := range 150 {
				steps[s.random.IntN(len(steps))]()
				if s.joined = i >= alone; s.joined && s.random.IntN(4) == 0 {
					s.submit(s.take(&s.waiting), s.anyNode())
				}
			}
			if report := mustCheck(t, s.checkedEvidence()); report.Violations > 0 {
				t.Fatal(report.Findings)
			}
		}
	})
}

func TestEveryBindingThatTheCheckWronglyPassedIsFound(t *testing.T) {
	rules := []kind{brokenSpread, brokenPodAffinity, brokenAntiAffinity, portConflict, diskConflict, claimInUse, unreachableVolume}
	caught := map[kind]bool{}
	rapid.Check(t, func(t *rapid.T) {
		workloads := rapid.SliceOfN(rapid.Custom(anyWorkload), 1, 3).Draw(t, "workloads")
		for _, ignored := range rules {
			s := newNaive(rapid.Uint64().Draw(t, "seed"), 4)
			for range 20 {
				s.create(workloads[s.random.IntN(len(workloads))], "")
			}
			// The history ends with the first wrong binding, while the backlog could still excuse it.
			wrong := false
			for try := 0; try < 20 && !wrong; try++ {
				task, node := s.take(&s.waiting), s.anyNode()
				s.ignores = ""
				right := s.allows(task, node)
				s.ignores = either(try < 8, "", ignored)
				wrong = !right && s.allows(task, node)
				s.submit(task, node)
			}
			if report := mustCheck(t, s.checkedEvidence()); report.Violations != either(wrong, 1, 0) {
				t.Fatalf("ignoring %q, a wrong binding: %t; got %v", ignored, wrong, report.Findings)
			}
			caught[ignored] = caught[ignored] || wrong
		}
	})
	for _, rule := range rules {
		if !caught[rule] {
			t.Errorf("no history broke %q", rule)
		}
	}
}

// Each of two workers is right by its own view, and neither hears of the other.
func TestUncheckedWorkersThatRaceAreCaught(t *testing.T) {
	for want, edits := range map[kind][]podEdit{
		overCapacity:       {asks("cpu", "3")},
		portConflict:       {listens("", corev1.ProtocolTCP, 80)},
		brokenAntiAffinity: {shuns(termOf("x", "zone"))},
		brokenSpread:       {spreads("x", "zone", 1)},
		brokenPodAffinity:  {seeks(termOf("x", "zone"))},
	} {
		h := newHistory()
		h.addNode("a")
		h.addNode("b", inZone("b"))
		h.offer("p", append(edits, app("x"))...)
		h.offer("q", append(edits, app("x"))...)
		h.bind("p", "a")
		h.bind("q", either(want == brokenPodAffinity, "b", "a"))
		if report := mustCheck(t, h.evidence()); report.Violations != 1 || report.Findings[0].kind != want {
			t.Errorf("got %v, want %q", report.Findings, want)
		}
	}
}
