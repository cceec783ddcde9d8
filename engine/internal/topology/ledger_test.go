package topology

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// workload returns a pod with a label of its own, and one that all workloads share.
func workload(i int) *corev1.Pod {
	labels := fmt.Sprint("a=shop name=w", i)
	selector := fmt.Sprint("a=shop,name=w", i)
	pod := podWith(labels, spreads(selector, hard(zone, 1)), avoids(term(selector, host)))
	pod.UID = fixture.Pod(labels, "").UID
	return pod
}

func TestAPodMeetsOnlyItsOwnWorkload(t *testing.T) {
	w, c := fourNodes()
	p := attracting.plugin(w, c.Cluster).(*affinity)
	for i := range 500 {
		p.PreFilter(c.NewPod(workload(i)))
		w.set(fixture.On("a1", workload(i)))
	}
	pod := c.NewPod(workload(250))
	p.PreFilter(pod)
	for what, met := range map[string]int{
		"counters":   len(slices.Collect(p.ledger.index.candidates(pod.Shape))),
		"held terms": len(slices.Collect(p.held.bans.candidates(pod.Shape))),
		"cohorts":    len(slices.Collect(p.ledger.pods.candidates(p.rivals[0].selection))),
	} {
		// The shared label and the namespace may each have drawn one more.
		if met < 1 || met > 3 {
			t.Errorf("met %d %s; want 1 to 3", met, what)
		}
	}
}

func TestUnusedCountersAreEvicted(t *testing.T) {
	w, c := fourNodes()
	p := spreading.plugin(w, c.Cluster).(*spread)
	p.ledger.limit = 100
	p.PreFilter(c.NewPod(workload(0)))
	busy := p.hard[0].counter
	for i := 1; i < 1000; i++ {
		pod := workload(i)
		pod.Spec.NodeSelector = fixture.Pairs(fmt.Sprint("pool=", i/10))
		p.PreFilter(c.NewPod(pod))
		if p.PreFilter(c.NewPod(workload(0))); p.hard[0].counter != busy {
			t.Fatalf("workload %d evicted the counter in constant use", i)
		}
		if l := p.ledger; l.size() > l.limit || len(l.index.filed) != len(l.counters) {
			t.Fatalf("after %d workloads the size is %d, with %d of %d counters filed", i, l.size(), len(l.index.filed), len(l.counters))
		}
	}
}

func TestNothingIsKeptOfPodsThatLeft(t *testing.T) {
	w, c := fourNodes()
	p := attracting.plugin(w, c.Cluster).(*affinity)
	p.PreFilter(c.NewPod(workload(0)))
	for i := range 10 {
		w.set(fixture.On("a1", workload(i)))
	}
	for i := range 10 {
		w.remove(workload(i))
	}
	h, pods := p.held, p.ledger.pods
	left := []int{len(h.byKey), len(h.byShape), len(h.bans.filed), len(h.bans.postings), len(pods.cohorts), len(pods.postings)}
	if slices.Max(left) > 0 {
		t.Errorf("entries left: %v", left)
	}
}

func TestPreFilterAfterAWhatIfAllocatesNothing(t *testing.T) {
	for _, s := range []subject{spreading, attracting} {
		w, c := fourNodes(fixture.On("a1", workload(0)))
		plugin, pod := s.plugin(w, c.Cluster).(engine.PreFilterPlugin), c.NewPod(workload(0))
		if allocations := testing.AllocsPerRun(10, func() { plugin.PreFilter(pod) }); allocations > 0 {
			t.Errorf("%s: %v allocations", s.name, allocations)
		}
	}
}
