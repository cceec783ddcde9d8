package engine_test

import (
	"testing"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// nominator nominates the first node on which the pod would fit without that node's first pod.
type nominator struct{ cluster *cluster.Cluster }

func newNominator(c *cluster.Cluster) engine.Plugin { return &nominator{c} }

func (*nominator) Name() string { return "Nominator" }

func (p *nominator) PostFilter(_ *cluster.Pod, diagnosis *engine.Diagnosis) (string, *engine.Status) {
	for node, status := range diagnosis.Rejections() {
		if !status.Resolvable() {
			continue
		}
		victim := p.cluster.Pods(node)[0]
		p.cluster.Remove(victim)
		status = diagnosis.Recheck(node)
		p.cluster.Place(victim, p.cluster.Name(node))
		if status == nil {
			return p.cluster.Name(node), nil
		}
	}
	return "", engine.Unschedulable("no victim")
}

func TestAWhatIfLeavesNoTraceAndItsNomineeIsTriedFirst(t *testing.T) {
	h := newHarnessOf(t, 0, engine.PluginSpec{New: newNominator})
	h.SetNode(fixture.Node("small", "cpu=1", ""))
	h.SetNode(fixture.Node("crowded", "cpu=2", ""))
	h.SetNode(fixture.Node("helpful", "cpu=2", ""))
	for name, node := range map[string]string{"a": "crowded", "b": "crowded", "victim": "helpful"} {
		h.SetPod(fixture.On(node, fixture.Pod(name, "cpu=1")))
	}
	h.SetPod(fixture.Pod("p", "cpu=2"))
	h.expectDecisions(t, "p: Unschedulable")
	expect(t, "message", h.lastMessage(), "0/3 nodes are available: 3 Insufficient cpu.")

	h.DeletePod("victim")
	h.SetNode(fixture.Node("better", "cpu=100", ""))
	h.expectDecisions(t, "p→helpful")
	h.DeleteNode("better")
	h.DeleteNode("small")
	h.SetPod(fixture.Pod("next", "cpu=1"))
	h.expectDecisions(t, "next: Unschedulable")
}
