package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func TestNodesSought(t *testing.T) {
	for _, c := range []struct{ nodes, percentage, want int }{
		{0, 0, 0}, {99, 1, 99}, {100, 1, 100}, {200, 0, 100}, {500, 0, 230}, {1000, 0, 420}, {5000, 0, 500}, {20_000, 0, 1000},
		{1000, 1, 100}, {1000, 10, 100}, {1000, 11, 110}, {333, 50, 166}, {5000, 100, 5000},
	} {
		expect(t, fmt.Sprintf("%d%% of %d", c.percentage, c.nodes), engine.NodesSought(c.nodes, c.percentage), c.want)
	}
}

// sampleSpy notes the nodes that reach scoring.
type sampleSpy struct{ nodes []cluster.NodeID }

func (*sampleSpy) Name() string { return "SampleSpy" }

func (s *sampleSpy) PreScore(_ *cluster.Pod, nodes []cluster.NodeID) *engine.Status {
	s.nodes = slices.Clone(nodes)
	return nil
}

// The nodes share a zone and none is deleted, so the i-th has NodeID i and is i-th in the search order.
func TestSamplesMatchAScanOfOneNodeAtATime(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		percentage, spy := fixture.OneOf(t, "percentage", 0, 1, 37, 99, 100), &sampleSpy{}
		h := newHarness(t, percentage, spy)
		cpus := make([]int, fixture.OneOf(t, "nodes", 500, 99, 100, 101, 102, 133, 250, 1000))
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range cpus {
			cpus[i] = 1 + random.IntN(10)
			h.SetNode(fixture.Node(fmt.Sprint(i), fmt.Sprint("cpu=", cpus[i]), ""))
		}
		start, sought := 0, engine.NodesSought(len(cpus), percentage)
		for _, request := range rapid.SliceOfN(rapid.IntRange(1, 11), 3, 12).Draw(t, "requests") {
			var want []cluster.NodeID
			examined := 0
			for ; examined < len(cpus); examined++ {
				if node := (start + examined) % len(cpus); cpus[node] >= request {
					if len(want) == sought {
						break
					}
					want = append(want, cluster.NodeID(node))
				}
			}
			start = (start + examined) % len(cpus)

			spy.nodes, h.bindings = nil, nil
			h.SetPod(fixture.Pod("p", fmt.Sprint("cpu=", request)))
			h.settle()
			h.DeletePod("p")
			expect(t, "bindings", len(h.bindings), min(1, len(want)))
			if len(want) > 1 {
				expect(t, "sample", spy.nodes, want)
				expect(t, "examined", h.bindings[0].Examined, examined)
			}
		}
	})
}

func TestNominatedNodeEndsTheSearchAndKeepsItsStart(t *testing.T) {
	spy := &sampleSpy{}
	h := newHarness(t, 1, spy)
	for i := range 300 {
		h.SetNode(fixture.Node(fmt.Sprint(i), "", ""))
	}
	nominee := fixture.Pod("nominee", "")
	nominee.Status.NominatedNodeName = "250"
	h.SetPod(nominee)
	h.expectDecisions(t, "nominee→250")
	expect(t, "nodes scored", len(spy.nodes), 0)
	h.SetPod(fixture.Pod("next", ""))
	h.settle()
	expect(t, "start of the next sample", spy.nodes[0], 0)
}

func TestTiesAreBrokenEvenlyAmongTheBest(t *testing.T) {
	h, wins := newHarness(t, 0), map[string]int{}
	for i, cpus := range []int{4, 1, 4, 2, 4} {
		h.SetNode(fixture.Node(fmt.Sprint(i), fmt.Sprint("cpu=", cpus), ""))
	}
	for range 3000 {
		h.SetPod(fixture.Pod("p", "cpu=1"))
		wins[h.settle()[0]]++
		h.DeletePod("p")
	}
	for _, best := range []string{"p→0", "p→2", "p→4"} {
		if len(wins) != 3 || wins[best] < 900 {
			t.Fatalf("got %v; want about 1,000 for each large node", wins)
		}
	}
}

func TestVerdictsMatchTheNaiveScheduler(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		c := cluster.New()
		framework, err := engine.NewFramework(c, engine.Profile{Plugins: plugins.Default()})
		expect(t, "error", err, nil)
		nodes := make([]naiveNode, rapid.IntRange(3, 12).Draw(t, "nodes"))
		setNode := func(i int) {
			nodes[i].Node = fixture.DrawNode(t, fmt.Sprint("n", i))
			c.SetNode(nodes[i].Node)
		}
		for i := range nodes {
			setNode(i)
		}
		anyNode := rapid.IntRange(0, len(nodes)-1)
		for range 12 {
			pod := fixture.DrawPod(t, "p")
			checkVerdict(t, c, framework, nodes, pod)
			n := &nodes[anyNode.Draw(t, "host")]
			n.pods = append(n.pods, pod)
			c.Place(c.NewPod(pod), n.Name)
			setNode(anyNode.Draw(t, "changed"))
		}
	})
}

func checkVerdict(t *rapid.T, c *cluster.Cluster, framework *engine.Framework, nodes []naiveNode, pod *corev1.Pod) {
	verdict, err := framework.Explain(c.NewPod(pod))
	expect(t, "error", err, nil)
	var feasible []naiveNode
	for _, n := range nodes {
		want, status := n.reasons(pod), verdict.Rejected[n.Name]
		id, _ := c.Lookup(n.Name)
		expect(t, "Check of "+n.Name, framework.Check(c.NewPod(pod), id).String(), status.String())
		expect(t, n.Name+" is feasible", slices.Contains(verdict.Feasible, n.Name), len(want) == 0)
		switch got := status.String(); {
		case len(want) == 0:
			feasible = append(feasible, n)
		case !strings.HasSuffix(got, "[NodeAffinity]") && !strings.HasSuffix(got, "conflict"): // PreFilter has its own words
			expect(t, "reasons of "+n.Name, slices.Sorted(strings.SplitSeq(got, ", ")), slices.Sorted(slices.Values(want)))
		}
	}
	if len(feasible) > 1 {
		totals := map[string]int64{}
		for node, scores := range verdict.Scores {
			for score := range maps.Values(scores) {
				totals[node] += score
			}
		}
		expect(t, "totals", totals, naiveTotals(pod, feasible))
	}
}
