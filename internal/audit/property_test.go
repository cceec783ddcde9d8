package audit

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

// TestMain makes the random histories the same in every run. Flags still override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestACorrectSchedulerIsNeverAccused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if report := mustCheck(t, simulate(t).evidence()); report.Violations > 0 {
			t.Fatal(report.Findings)
		}
	})
}

func TestAFaultInALegalHistoryIsAlwaysFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(t)
		want := rapid.SampledFrom(slices.Sorted(maps.Keys(faults))).Draw(t, "fault")
		faults[want](s)
		report := mustCheck(t, s.evidence())
		if !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.kind == want }) {
			t.Fatalf("got %v, want %q", report.Findings, want)
		}
	})
}

var faults = map[kind]func(*simulation){
	versionGap: func(s *simulation) {
		s.arrive()
		lost := rapid.IntRange(0, len(s.changes)-2).Draw(s.t, "lost")
		s.changes = slices.Delete(s.changes, lost, lost+1)
	},
	versionRepeat: func(s *simulation) {
		repeated := rapid.IntRange(0, len(s.changes)-1).Draw(s.t, "repeated")
		s.changes = slices.Insert(s.changes, repeated, s.changes[repeated])
	},
	wrongEnd:     func(s *simulation) { s.changes = s.changes[:rapid.IntRange(0, len(s.changes)-1).Draw(s.t, "kept")] },
	createdTwice: func(s *simulation) { s.createPod(s.anyOffered()) },
	impossibleChange: func(s *simulation) {
		name := s.anyOffered()
		s.deletePod(name)
		s.editPod(name, inPhase(corev1.PodRunning))
	},
	boundTwice: func(s *simulation) {
		name := s.anyOffered()
		s.bind(name, "n0")
		s.bind(name, "n1")
	},
	storeDiffers: func(s *simulation) { s.stored[podKey(s.anyOffered())] = []byte("stale") },
	watchDiffers: func(s *simulation) { s.offered[s.anyOffered()] = "ghost" },
	strangePod:   func(s *simulation) { delete(s.offered, s.anyOffered()) },
	lostPod:      func(s *simulation) { s.offered["never-created"] = "" },

	missingNode:       func(s *simulation) { s.schedule("bad", "ghost") },
	cordonedNode:      func(s *simulation) { s.schedule("bad", s.openNode(cordoned(true))) },
	untoleratedTaint:  func(s *simulation) { s.schedule("bad", s.openNode(tainted(corev1.TaintEffectNoExecute))) },
	unmatchedSelector: func(s *simulation) { s.schedule("bad", s.openNode(inZone("a")), selects("zone", "b")) },
	unmatchedAffinity: func(s *simulation) { s.schedule("bad", s.openNode(inZone("a")), requires(zoneTerm("b"))) },
	// Three pods are pending together, and there is room for any two.
	overCapacity: func(s *simulation) {
		node := s.openNode()
		maps.DeleteFunc(s.jobs, func(_ string, j *job) bool { return !j.committed })
		cpu, _ := s.load(node)
		s.editNode(node, holds("cpu", fmt.Sprint(cpu+2), "pods", "1000"))
		names := []string{"bad0", "bad1", "bad2"}
		for _, name := range names {
			s.offer(name, asks("cpu", "1"))
		}
		for _, name := range rapid.Permutation(names).Draw(s.t, "order") {
			s.bind(name, node)
		}
	},
}

func (s *simulation) anyOffered() string {
	s.arrive()
	return rapid.SampledFrom(slices.Sorted(maps.Keys(s.offered))).Draw(s.t, "pod")
}

// openNode returns a node with a past, which only the edits close to any pod.
func (s *simulation) openNode(edits ...func(*corev1.Node)) string {
	name := nodeNames.Draw(s.t, "node")
	if _, exists := s.machines[name]; exists {
		s.deleteNode(name)
	}
	s.addNode(name, edits...)
	return name
}
