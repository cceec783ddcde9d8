package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// recorder joins every extension point, logs its calls and gives the answers that it is told to.
type recorder struct {
	name    string
	calls   *[]string
	answers map[string]*engine.Status
	score   int64
}

func (r *recorder) call(point string) *engine.Status {
	*r.calls = append(*r.calls, r.name+"."+point)
	return r.answers[point]
}

func (r *recorder) Name() string { return r.name }

func (r *recorder) PreFilter(*cluster.Pod) ([]string, *engine.Status) {
	return nil, r.call("PreFilter")
}

func (r *recorder) Filter(_ *cluster.Pod, batch *engine.Batch) {
	if status := r.call("Filter"); status != nil {
		for i := range batch.Nodes {
			batch.Reject(i, status)
		}
	}
}

func (r *recorder) PostFilter(*cluster.Pod, *engine.Diagnosis) (string, *engine.Status) {
	r.call("PostFilter")
	return "", engine.Unschedulable(r.name + " cannot help")
}

func (r *recorder) PreScore(*cluster.Pod, []cluster.NodeID) *engine.Status { return r.call("PreScore") }

func (r *recorder) Score(_ *cluster.Pod, _ []cluster.NodeID, scores []int64) {
	r.call("Score")
	scores[0] = r.score
}

func (r *recorder) Reserve(*engine.Binding) *engine.Status                  { return r.call("Reserve") }
func (r *recorder) Unreserve(*engine.Binding)                               { r.call("Unreserve") }
func (r *recorder) Permit(*engine.Binding) *engine.Status                   { return r.call("Permit") }
func (r *recorder) NeedsPreBind(*engine.Binding) bool                       { return true }
func (r *recorder) PreBind(context.Context, *engine.Binding) *engine.Status { return r.call("PreBind") }
func (r *recorder) Bind(context.Context, *engine.Binding) *engine.Status    { return r.call("Bind") }
func (r *recorder) PostBind(*engine.Binding)                                { r.call("PostBind") }

// WakesOn keeps a rejected pod parked, so that each test sees one attempt.
func (*recorder) WakesOn() engine.EventKind             { return 0 }
func (*recorder) Helps(*cluster.Pod, engine.Event) bool { return false }

// recorded has two recorders, two nodes with room for a pod each, and a pod. The first recorder prefers the first node.
func recorded(t *testing.T) (h *harness, a, b *recorder) {
	calls := new([]string)
	a = &recorder{"a", calls, map[string]*engine.Status{"Bind": engine.Skip()}, 1}
	b = &recorder{"b", calls, map[string]*engine.Status{"Bind": engine.Skip()}, 0}
	h = newHarness(t, 0, a, b)
	h.SetNode(fixture.Node("n", "pods=1", ""))
	h.SetNode(fixture.Node("m", "pods=1", ""))
	h.SetPod(fixture.Pod("p", ""))
	return h, a, b
}

func (r *recorder) log() string { return strings.Join(*r.calls, " ") }

const (
	filtered  = "a.PreFilter b.PreFilter a.Filter b.Filter"
	scored    = filtered + " a.PreScore b.PreScore a.Score b.Score"
	permitted = scored + " a.Reserve b.Reserve a.Permit b.Permit"
	offered   = permitted + " a.PreBind b.PreBind a.Bind b.Bind"
	undone    = " b.Unreserve a.Unreserve"
)

func TestExtensionPointsRunInOrder(t *testing.T) {
	h, a, _ := recorded(t)
	h.expectDecisions(t, "p→n")
	expect(t, "before the outcome", a.log(), offered)
	h.bindings[0].Done(nil)
	expect(t, "after it", a.log(), offered+" a.PostBind b.PostBind")
}

func TestSkipsAndABindPlugin(t *testing.T) {
	h, a, _ := recorded(t)
	a.answers = map[string]*engine.Status{"PreFilter": engine.Skip(), "PreScore": engine.Skip()}
	h.expectDecisions(t)
	expect(t, "calls", a.log(), "a.PreFilter b.PreFilter b.Filter a.PreScore b.PreScore b.Score "+
		"a.Reserve b.Reserve a.Permit b.Permit a.PreBind b.PreBind a.Bind a.PostBind b.PostBind")
}

func TestAFailureAtAnyPointIsReportedAndFreesTheNode(t *testing.T) {
	const parked, failed = "p: Unschedulable", "p: SchedulerError"
	const noHelp = " no new claims to deallocate, preemption: 0/2 nodes are available: 2 No preemption victims found for incoming pod., a cannot help, b cannot help"
	no, broken := engine.Unschedulable("no"), engine.Error(errors.New("broken"))
	for _, c := range []struct {
		point                    string
		status                   *engine.Status
		calls, decision, message string
	}{
		{"PreFilter", no, "a.PreFilter b.PreFilter a.PostFilter b.PostFilter", parked, "0/2 nodes are available: no." + noHelp},
		{"PreFilter", engine.Unresolvable("never"), "a.PreFilter a.PostFilter", parked, "0/2 nodes are available: never. not found"},
		{"PreFilter", broken, "a.PreFilter", failed, `running PreFilter plugin "a": broken`},
		{"Filter", no, "a.PreFilter b.PreFilter a.Filter a.PostFilter b.PostFilter", parked, "0/2 nodes are available: 2 no." + noHelp},
		{"Filter", broken, "a.PreFilter b.PreFilter a.Filter", failed, `running Filter plugin "a": broken`},
		{"PreScore", broken, filtered + " a.PreScore", failed, `running PreScore plugin "a": broken`},
		{"Reserve", no, scored + " a.Reserve" + undone, parked, "0/1 nodes are available: 1 no."},
		{"Reserve", broken, scored + " a.Reserve" + undone, failed, `running Reserve plugin "a": broken`},
		{"Permit", no, scored + " a.Reserve b.Reserve a.Permit" + undone, parked, "0/1 nodes are available: 1 no."},
		{"PreBind", broken, permitted + " a.PreBind" + undone, failed, `running PreBind plugin "a": broken`},
		{"Bind", broken, permitted + " a.PreBind b.PreBind a.Bind" + undone, failed, `running Bind plugin "a": broken`},
	} {
		t.Run(c.point+" "+c.status.String(), func(t *testing.T) {
			h, a, b := recorded(t)
			a.answers[c.point] = c.status
			h.expectDecisions(t, c.decision)
			expect(t, "calls", a.log(), c.calls)
			expect(t, "message", h.lastMessage(), c.message)

			a.answers = b.answers
			h.SetPod(fixture.Pod("next", ""))
			h.expectDecisions(t, "next→n")
		})
	}
}

func TestARefusedBindingIsUndoneAndRetriedAfterItsBackoff(t *testing.T) {
	h, a, _ := recorded(t)
	h.expectDecisions(t, "p→n")
	queued := h.now
	h.bindings[0].Done(errors.New("denied"))
	h.expectDecisions(t, "p: SchedulerError")
	expect(t, "calls", a.log(), offered+undone)
	h.now = h.NextDue()
	h.expectDecisions(t, "p→n")
	b := h.bindings[1]
	expect(t, "attempts", b.Attempts, 2)
	expect(t, "queued", b.Queued, queued)
	expect(t, "cycle start", b.CycleStart, h.now)
}

func TestAScoreOutOfRangeIsAnError(t *testing.T) {
	for _, score := range []int64{-1, engine.MaxScore + 1} {
		h, a, _ := recorded(t)
		a.score = score
		h.expectDecisions(t, "p: SchedulerError")
		expect(t, "the message names the range", strings.HasSuffix(h.lastMessage(), "outside 0 to 100"), true)
	}
}

type nameOnly struct{}

func (nameOnly) Name() string { return "NameOnly" }

func TestBadProfilesAreRefused(t *testing.T) {
	spy := specOf(&sampleSpy{})
	for want, profile := range map[string]engine.Profile{
		"use 0 to 100":          {PercentageOfNodesToScore: 101},
		"two plugins named":     {Plugins: []engine.PluginSpec{spy, spy}},
		"use a positive one":    {Plugins: []engine.PluginSpec{{New: spy.New, Weight: -1}}},
		"no extension point":    {Plugins: []engine.PluginSpec{specOf(nameOnly{})}},
		"is no extension point": {Points: map[engine.Point][]string{"sort": nil}},
		"unknown plugin":        {Points: map[engine.Point][]string{engine.Filter: {"Absent"}}},
		"twice":                 {Plugins: []engine.PluginSpec{specOf(holdLow{})}, Points: map[engine.Point][]string{engine.Permit: {"HoldLow", "HoldLow"}}},
		"has no New":            {Plugins: []engine.PluginSpec{{}}},
	} {
		if _, err := engine.NewFramework(cluster.New(), profile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}
