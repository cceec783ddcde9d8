package topology

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// subject is one of the two plugins, with its twin.
type subject struct {
	name   string
	plugin func(*world, *cluster.Cluster) engine.Plugin
	twin   func(*world) twin
}

var (
	spreading = subject{
		"spread",
		func(w *world, c *cluster.Cluster) engine.Plugin { return NewSpread(w.spread)(c) },
		func(w *world) twin { return naiveSpread{w} },
	}
	attracting = subject{
		"affinity",
		func(w *world, c *cluster.Cluster) engine.Plugin { return NewAffinity(w.affinity)(c) },
		func(w *world) twin { return naiveAffinity{w} },
	}
)

func ledgerOf(plugin engine.Plugin) *ledger {
	if p, ok := plugin.(*spread); ok {
		return p.ledger
	}
	return plugin.(*affinity).ledger
}

// checkBoth plays several rounds in each of rapid's runs, as the rarer rules need more than its hundred.
func checkBoth(t *testing.T, rounds int, property func(*rapid.T, subject)) {
	for _, s := range []subject{spreading, attracting} {
		t.Run(s.name, func(t *testing.T) {
			fixture.Check(t, func(t *rapid.T) {
				for range rounds {
					property(t, s)
				}
			})
		})
	}
}

func TestVerdictsScoresAndCountersMatchARecount(t *testing.T) {
	checkBoth(t, 3, func(t *rapid.T, s subject) {
		d, c := dice{t}, newBareCluster()
		w := d.world()
		w.sink = c
		d.populate(w)
		plugin := s.plugin(w, c.Cluster)
		ledgerOf(plugin).limit = pick(d, ledgerLimit, 20, 1)
		f, err := engine.NewFramework(c.Cluster, only(plugin))
		if err != nil {
			t.Fatal(err)
		}
		// The same records are judged again and again, so their counters live through the changes.
		pods := []*cluster.Pod{c.NewPod(d.incoming("x")), c.NewPod(d.incoming("y")), c.NewPod(d.incoming("z"))}
		for range 25 {
			d.change(w)
			slices.Reverse(pods) // the last pod judged comes first, as in a what-if
			for _, pod := range pods {
				got, err := judge(f, pod)
				if want := w.judgeNaively(s.twin(w), pod.Object); err != nil || !got.equal(want) {
					t.Fatalf("pod %s: got %v (error %v); want %v", pod.Name, got, err, want)
				}
			}
			checkCounters(t, ledgerOf(plugin))
		}
	})
}

// checkCounters also covers the counters and domains that no verdict has read.
func checkCounters(t *rapid.T, l *ledger) {
	for _, c := range l.counters {
		fresh := newLayout(l.cluster, &c.layout.layoutSpec)
		want := map[domain]int32{}
		for _, node := range l.cluster.Order() {
			for _, pod := range l.cluster.Pods(node) {
				if fresh.includes(node) && l.sees(pod) && c.selection.holds(pod.Shape, l.namespaces) {
					want[fresh.domainOf(node)]++
				}
			}
		}
		for d, count := range want {
			if c.at(d) != count {
				t.Fatalf("counter %q has %d in domain %d; want %d", c.key, c.at(d), d, count)
			}
		}
		if c.occupied != len(want) || c.layout.domains() != fresh.domains() {
			t.Fatalf("counter %q fills %d of %d domains; want %d of %d", c.key, c.occupied, c.layout.domains(), len(want), fresh.domains())
		}
	}
}

type lastBinding struct{ binding *engine.Binding }

func (l *lastBinding) Bind(b *engine.Binding) { l.binding = b }
func (*lastBinding) Report(engine.Failure)    {}
func (*lastBinding) Evict(*engine.Eviction)   {}

func TestNoPodWaitsWhileANodeFits(t *testing.T) {
	checkBoth(t, 8, func(t *rapid.T, s subject) {
		d, out := dice{t}, &lastBinding{}
		w := d.world()
		plugin := engine.PluginSpec{New: func(c *cluster.Cluster) engine.Plugin { return s.plugin(w, c) }}
		scheduler, err := engine.New(engine.Config{
			Profiles: []engine.Profile{{Plugins: []engine.PluginSpec{plugin}}},
			Now:      func() time.Time { return time.Unix(1, 0) }, Random: rand.New(rand.NewPCG(1, 2)), Output: out,
		})
		if err != nil {
			t.Fatal(err)
		}
		w.sink = scheduler
		d.populate(w)
		fits := func(pod *corev1.Pod) bool {
			return slices.ContainsFunc(w.nodeNames(), func(name string) bool { return s.twin(w).filter(pod, w.nodes[name]) == nil })
		}

		var waiting *corev1.Pod
		for i := range 25 {
			for tries := 0; waiting == nil && tries < 5; tries++ {
				if pod := d.incoming(fmt.Sprint("waiting-", i)); !fits(pod) {
					waiting = pod
					scheduler.SetPod(pod)
					scheduler.Step(t.Context())
				}
			}
			d.change(w)
			scheduler.Step(t.Context())
			if bound := out.binding != nil; waiting != nil && bound != fits(waiting) {
				t.Fatalf("after change %d, bound is %t but fits is %t", i, bound, !bound)
			}
			if out.binding != nil {
				scheduler.DeletePod(waiting.UID)
				waiting, out.binding = nil, nil
			}
		}
	})
}

func TestTallyMatchesAPlainArray(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		domains := []domain{0, 1, pageSize - 1, pageSize, 5 * pageSize}
		var got tally
		want := make([]int32, len(domains))
		for range 100 {
			i := rapid.IntRange(0, len(domains)-1).Draw(t, "domain")
			delta := rapid.Int32Range(-want[i], 3).Draw(t, "delta")
			got.add(domains[i], delta)
			want[i] += delta
			if got.at(domains[i]) != want[i] || got.lowest(len(domains)) != slices.Min(want) {
				t.Fatalf("domain %d has %d and the lowest %d; want %v", i, got.at(domains[i]), got.lowest(len(domains)), want)
			}
		}
		for i, d := range domains {
			got.add(d, -want[i])
		}
		if slices.ContainsFunc(got.pages, func(p *page) bool { return p != nil }) {
			t.Fatal("an empty tally keeps a page")
		}
	})
}
