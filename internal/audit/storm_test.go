package audit

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
)

func anyWorkload(t *rapid.T) *workload {
	apps, keys := rapid.SampledFrom([]string{"x", "x", "y"}), rapid.SampledFrom([]string{"zone", "host"})
	w := &workload{app: apps.Draw(t, "app"), key: keys.Draw(t, "key")}
	switch other := apps.Draw(t, "other"); rapid.SampledFrom([]string{"spread", "seek", "spread", "seek", "shun", "storage", "nothing"}).Draw(t, "rule") {
	case "spread":
		w.spreadOf, w.minDomains = other, rapid.IntRange(1, 4).Draw(t, "minDomains")
		w.skews = rapid.MapOfN(keys, rapid.IntRange(1, 2), 1, 2).Draw(t, "skews")
	case "seek":
		w.seeks = other
	case "shun":
		w.shuns = other
	case "storage":
		*rapid.SampledFrom([]*bool{&w.ownVolume, &w.soleClaim, &w.port, &w.disk}).Draw(t, "need") = true
	}
	return w
}

// The upsets come and go between runs, because each one blunts some of the checks.
func TestShuffledAndFailedBindingsAreNeverAccused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workloads := rapid.SliceOfN(rapid.Custom(anyWorkload), 1, 3).Draw(t, "workloads")
		for range 10 {
			s := newNaive(rapid.Uint64().Draw(t, "seed"), 4)
			steps := s.steps(workloads, atOnce)
			for range 150 {
				steps[s.random.IntN(len(steps))]()
			}
			for len(s.assumed) > 0 {
				s.settle(false)
			}
			if report := mustCheck(t, s.evidence()); report.Violations > 0 {
				t.Fatal(report.Findings)
			}
		}
	})
}

func atOnce(change func()) { change() }

// steps makes its changes to nodes through onNodes.
func (s *naive) steps(workloads []*workload, onNodes func(change func())) []func() {
	anyOf := func() *workload { return workloads[s.random.IntN(len(workloads))] }
	node := func() string { return fmt.Sprint("n", s.random.IntN(5)) }
	remove := func(tasks *[]*task) {
		if t := s.take(tasks); t != nil {
			s.deletePod(t.name)
		}
	}
	steps := slices.Repeat([]func(){func() { s.create(anyOf(), "") }, s.decide, s.decide, func() { s.settle(false) }}, 3)
	for _, upset := range []func(){
		func() { s.settle(true) },
		func() { s.settle(true) },
		func() { remove(&s.bound) },
		func() { remove(&s.bound) },
		func() { remove(&s.waiting) },
		func() {
			if len(s.assumed) > 0 && s.stored[s.keyOf(s.assumed[0].name)] != nil {
				s.deletePod(s.assumed[0].name)
			}
		},
		func() { s.create(anyOf(), node()) },
		func() { onNodes(func() { s.setNode(node(), string(rune('a'+s.random.IntN(4)))) }) },
		func() { onNodes(func() { s.dropNode(node()) }) },
		func() {
			if len(s.bound) > 0 {
				t := s.bound[s.random.IntN(len(s.bound))]
				relabelled := *t.workload
				relabelled.app, t.workload = anyOf().app, &relabelled
				s.editPod(t.name, app(t.app))
			}
		},
	} {
		if s.random.IntN(3) == 0 {
			steps = append(steps, upset)
		}
	}
	return steps
}

// storm keeps a deep backlog, and up to 200 bindings under way, of which some fail.
func (s *naive) storm(w *workload, pods, decisions int) {
	const backlog, underWay = 2000, 200
	for created := 0; decisions > 0; decisions-- {
		for ; created < pods && len(s.waiting)+len(s.assumed) < backlog; created++ {
			s.create(w, "")
		}
		if s.decide(); len(s.assumed) > underWay {
			s.settle(s.random.IntN(50) == 0)
		}
	}
	for len(s.assumed) > 0 {
		s.settle(false)
	}
}

func TestAnIgnoredRuleIsCaughtInAStorm(t *testing.T) {
	for _, c := range []struct {
		name    string
		ignored kind
		workload
		// decisions are enough to bind all pods that can be.
		decisions int
	}{
		{"zone spread", brokenSpread, workload{spreadOf: "x", skews: map[string]int{"zone": 5}}, 2700},
		{"host spread", brokenSpread, workload{spreadOf: "x", skews: map[string]int{"host": 1}}, 2700},
		{"strict spread", brokenSpread, workload{spreadOf: "x", skews: map[string]int{"zone": 1, "host": 1}}, 2700},
		{"minDomains", brokenSpread, workload{spreadOf: "x", skews: map[string]int{"zone": 5}, minDomains: 4}, 50},
		{"affinity to others", brokenPodAffinity, workload{seeks: "db", key: "zone"}, 300},
		{"affinity to each other", brokenPodAffinity, workload{seeks: "x", key: "zone"}, 300},
		{"anti-affinity", brokenAntiAffinity, workload{shuns: "x", key: "host"}, 100},
		{"a resident's anti-affinity", brokenAntiAffinity, workload{app: "unwanted"}, 100},
		{"ports", portConflict, workload{port: true}, 100},
		{"disks", diskConflict, workload{disk: true}, 100},
		{"ReadWriteOncePod", claimInUse, workload{soleClaim: true}, 50},
		{"attach limits", overAttachLimit, workload{ownVolume: true}, 100},
		{"volume affinity", unreachableVolume, workload{ownVolume: true}, 100},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.app = either(c.app == "", "x", c.app)
			run := func(ignores kind) (bound int, report Report) {
				s := newNaive(1, 30)
				s.ignores = ignores
				s.create(&workload{app: "db", shuns: "unwanted", key: "zone"}, "n0")
				s.storm(&c.workload, 2500, c.decisions)
				return len(s.bound) - 1, mustCheck(t, s.evidence())
			}
			if bound, report := run(""); bound == 0 || report.Violations > 0 {
				t.Errorf("a correct scheduler bound %d pods, with %v", bound, report.Findings)
			}
			_, report := run(c.ignored)
			if !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.kind == c.ignored }) {
				t.Errorf("got %v, want %q", report.Findings, c.ignored)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	const nodes, pods, backlog = 5_001, 50_000, 2_000
	strict := func(name string) []podEdit {
		return []podEdit{app(name), spreads(name, "zone", 1), spreads(name, "host", 1)}
	}
	for name, editsOf := range map[string]func(pod int) []podEdit{
		"basic":  func(int) []podEdit { return nil },
		"spread": func(int) []podEdit { return strict("web") },
		"500 workloads": func(pod int) []podEdit {
			name := fmt.Sprint("app-", pod/100)
			return append(strict(name), labelled("index", fmt.Sprint(pod)),
				either(pod/100%2 == 0, shuns(termOf(name, "host")), seeks(termOf(name, "region"))))
		},
	} {
		b.Run(name, func(b *testing.B) {
			h := newHistory()
			for i := range nodes {
				name := fmt.Sprint("node-", i)
				h.addNode(name, func(n *corev1.Node) {
					n.Labels = map[string]string{"region": "r", "zone": fmt.Sprint(i % 3), "host": name}
				})
			}
			for i := range pods + backlog {
				if i < pods {
					h.offer(fmt.Sprint("pod-", i), append(editsOf(i), asks("cpu", "100m", "memory", "500Mi"),
						tolerates(corev1.TaintNodeNotReady), tolerates(corev1.TaintNodeUnreachable))...)
				}
				if oldest := i - backlog; oldest >= 0 {
					h.bind(fmt.Sprint("pod-", oldest), fmt.Sprint("node-", oldest%nodes))
				}
			}
			evidence := h.evidence()
			b.ReportAllocs()
			for b.Loop() {
				if report := mustCheck(b, evidence); report.Violations > 0 {
					b.Fatal(report.Findings)
				}
			}
		})
	}
}
