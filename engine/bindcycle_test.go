package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// gate makes the pod p wait at Permit.
type gate struct {
	name       string
	timeout    time.Duration
	waiting    *engine.Binding
	unreserved int
}

func (g *gate) Name() string                         { return g.name }
func (*gate) Reserve(*engine.Binding) *engine.Status { return nil }
func (g *gate) Unreserve(*engine.Binding)            { g.unreserved++ }
func (*gate) WakesOn() engine.EventKind              { return engine.NodeUpdated }
func (*gate) Helps(*cluster.Pod, engine.Event) bool  { return true }

func (g *gate) Permit(b *engine.Binding) *engine.Status {
	if b.Pod.Name != "p" {
		return nil
	}
	g.waiting = b
	return engine.Wait(g.timeout)
}

// waitingPod has p wait at two gates on the only node, whose room the pod rival then lacks.
func waitingPod(t *testing.T) (*harness, *gate) {
	short := &gate{name: "short", timeout: 5 * time.Second}
	h := newHarness(t, 0, short, &gate{name: "long", timeout: time.Hour})
	h.SetNode(fixture.Node("n", "pods=1", ""))
	h.SetPod(fixture.Pod("p", ""))
	h.SetPod(fixture.Pod("rival", ""))
	h.expectDecisions(t, "rival: Unschedulable")
	return h, short
}

func TestAWaitingPodBindsOnceEveryPluginAllows(t *testing.T) {
	h, g := waitingPod(t)
	g.waiting.Allow("short")
	h.expectDecisions(t)
	h.now = h.now.Add(time.Minute)
	h.expectDecisions(t)
	g.waiting.Allow("long")
	h.expectDecisions(t, "p→n")

	g.waiting.Allow("long")
	g.waiting.Reject("long", "too late")
	h.expectDecisions(t)
	expect(t, "calls of Unreserve", g.unreserved, 0)
}

func TestAWaitThatFailsGivesUpItsRoom(t *testing.T) {
	for want, end := range map[string]func(*harness, *gate){
		"rejected due to timeout after waiting 5s at plugin short": func(h *harness, _ *gate) { h.now = h.NextDue() },
		"rejected due to timeout after waiting 15m0s at plugin long": func(h *harness, g *gate) {
			g.waiting.Allow("short")
			h.now = h.now.Add(15 * time.Minute)
		},
		"gang incomplete": func(_ *harness, g *gate) { g.waiting.Reject("long", "gang incomplete") },
	} {
		t.Run(want, func(t *testing.T) {
			h, g := waitingPod(t)
			end(h, g)
			h.expectDecisions(t, "p: Unschedulable", "rival→n")
			expect(t, "message", h.lastMessage(), "0/1 nodes are available: 1 "+want+".")
			g.waiting.Allow("short")
			g.waiting.Allow("long")
			h.expectDecisions(t)
			expect(t, "calls of Unreserve", g.unreserved, 1)
		})
	}
}

func TestADeletedPodStopsWaiting(t *testing.T) {
	h, g := waitingPod(t)
	h.DeletePod("p")
	h.now = h.now.Add(time.Minute)
	h.expectDecisions(t, "rival→n")
	expect(t, "calls of Unreserve", g.unreserved, 1)
}

func TestAnEventDuringTheWaitIsNotLost(t *testing.T) {
	h, g := waitingPod(t)
	h.DeletePod("rival")
	h.SetNode(fixture.Node("n", "pods=1", "changed=yes"))
	g.waiting.Reject("short", "no")
	h.expectDecisions(t, "p: Unschedulable")
	expect(t, "attempts", g.waiting.Attempts, 2)
}

// slowVolume holds the pod p in PreBind until it is closed.
type slowVolume chan struct{}

func (slowVolume) Name() string                        { return "SlowVolume" }
func (slowVolume) NeedsPreBind(b *engine.Binding) bool { return b.Pod.Name == "p" }

func (v slowVolume) PreBind(context.Context, *engine.Binding) *engine.Status {
	<-v
	return nil
}

func TestPreBindHoldsBackOnlyItsOwnPod(t *testing.T) {
	for name, want := range map[string][]string{"kept": {"p→n"}, "deleted meanwhile": nil} {
		t.Run(name, func(t *testing.T) {
			volume := make(slowVolume)
			h := newHarness(t, 0, volume)
			h.SetNode(fixture.Node("n", "", ""))
			h.SetPod(fixture.Pod("p", ""))
			h.SetPod(fixture.Pod("quick", ""))
			h.Step(t.Context())
			h.Step(t.Context())
			expect(t, "first bound", h.bindings[0].Pod.Name, "quick")
			if want == nil {
				h.DeletePod("p")
			}
			close(volume)
			h.expectDecisions(t, want...)
		})
	}
}
