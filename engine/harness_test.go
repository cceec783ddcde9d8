package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
)

// harness is a Scheduler with a clock that the test moves, and an Output that remembers.
type harness struct {
	*engine.Scheduler
	now       time.Time
	bindings  []*engine.Binding
	failures  []engine.Failure
	evictions []*engine.Eviction
}

func newHarness(t rapid.TB, percentage int, extra ...engine.Plugin) *harness {
	t.Helper()
	var specs []engine.PluginSpec
	for _, plugin := range extra {
		specs = append(specs, specOf(plugin))
	}
	return newHarnessOf(t, percentage, specs...)
}

func newHarnessOf(t rapid.TB, percentage int, extra ...engine.PluginSpec) *harness {
	t.Helper()
	h := &harness{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	profile := engine.Profile{PercentageOfNodesToScore: percentage, Plugins: append(plugins.Default(), extra...)}
	var err error
	h.Scheduler, err = engine.New(engine.Config{
		Profiles: []engine.Profile{profile}, Now: func() time.Time { return h.now }, Random: rand.New(rand.NewPCG(1, 2)), Output: h,
	})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func specOf(plugin engine.Plugin) engine.PluginSpec {
	return engine.PluginSpec{New: func(*cluster.Cluster) engine.Plugin { return plugin }}
}

func (h *harness) Bind(b *engine.Binding)        { h.bindings = append(h.bindings, b) }
func (h *harness) Report(failure engine.Failure) { h.failures = append(h.failures, failure) }
func (h *harness) Evict(e *engine.Eviction)      { h.evictions = append(h.evictions, e) }

// settle steps until nothing is left to do, and returns the decisions made: "pod→node" or "pod: Reason".
func (h *harness) settle() (decisions []string) {
	for busy := true; busy; {
		bindings, failures := len(h.bindings), len(h.failures)
		h.Wait()
		busy = h.Step(context.Background())
		h.Wait()
		select {
		case <-h.Woken():
			busy = true
		default:
		}
		for _, failure := range h.failures[failures:] {
			decisions = append(decisions, failure.Pod.Name+": "+failure.Reason)
		}
		for _, b := range h.bindings[bindings:] {
			decisions = append(decisions, b.Pod.Name+"→"+b.Node)
		}
	}
	return decisions
}

func (h *harness) expectDecisions(t rapid.TB, want ...string) {
	t.Helper()
	expect(t, "decisions", h.settle(), want)
}

func (h *harness) lastMessage() string { return h.failures[len(h.failures)-1].Message }

func expect[T any](t rapid.TB, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}
