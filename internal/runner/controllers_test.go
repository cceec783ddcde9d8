package runner

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func (o outcome) poolSize(pool string) (nodes int) {
	for _, node := range o.nodes {
		if node.Labels[profile.PoolLabel] == pool {
			nodes++
		}
	}
	return nodes
}

func (o outcome) wantNotGrown(t *testing.T, want result.NotGrown) {
	t.Helper()
	if got := o.Moving.Autoscaling.NotGrown; !slices.Contains(got, want) {
		t.Errorf("got %+v, want among them %+v", got, want)
	}
}

func TestAutoscaleGrowsForOneWorkloadAndSaysWhyNotForThree(t *testing.T) {
	t.Parallel()
	onBoth(t, "autoscale", 0, 0, func(t *testing.T, o outcome) {
		o.want(t, 70+3+4, 10+7+6)
		scaled := o.Moving.Autoscaling
		if len(scaled.Pools) != 2 || len(scaled.NotGrown) != 3 {
			t.Fatalf("got %+v", scaled)
		}
		t.Run("grows", func(t *testing.T) {
			want := result.ScaledPool{Name: "general", Min: 2, Max: 20, Start: 2, End: 10, Added: 8}
			if scaled.Pools[0] != want || o.poolSize("general") != 10 {
				t.Errorf("got %+v and %d nodes, want %+v", scaled.Pools[0], o.poolSize("general"), want)
			}
		})
		t.Run("costs", func(t *testing.T) {
			// The first 3 nodes count throughout, and each of the 10 new ones from a second's boot before it joined.
			m, least := o.Moving, 3*o.Moving.Seconds
			for _, h := range m.Happenings {
				least += float64(len(h.Nodes)) * (m.Seconds - h.End + 1)
			}
			if paid := m.NodeHours * 3600; paid < least || paid >= 13*m.Seconds {
				t.Errorf("%v node-seconds in %v s, want at least %v", paid, m.Seconds, least)
			}
			// In each workload some pod waits for a boot, or to the end.
			still := map[string]int{}
			for _, w := range m.PendingBy {
				if still[w.Workload] = w.Still; w.LongestSeconds < 0.9 || w.LongestSeconds > m.Seconds {
					t.Errorf("in %v s, %+v", m.Seconds, w)
				}
			}
			if !maps.Equal(still, map[string]int{"web": 0, "oversized": 10, "legacy": 7, "train": 6}) || o.LatencyMs.Max < 1000 {
				t.Errorf("Pending %+v, latency %+v", m.PendingBy, o.LatencyMs)
			}
		})
		t.Run("too large", func(t *testing.T) {
			o.wantNotGrown(t, result.NotGrown{Workload: "oversized", Cause: result.TooLarge, Pods: 10, Peak: 10, Pool: "general", Detail: "Insufficient cpu"})
		})
		t.Run("wrong pool", func(t *testing.T) {
			o.wantNotGrown(t, result.NotGrown{Workload: "legacy", Cause: result.WrongPool, Pods: 7, Peak: 7, Pool: "legacy", Detail: "it would take them, but has no autoscale"})
			if o.poolSize("legacy") != 1 {
				t.Errorf("the pool has %d nodes", o.poolSize("legacy"))
			}
		})
		t.Run("at its maximum", func(t *testing.T) {
			o.wantNotGrown(t, result.NotGrown{Workload: "train", Cause: result.AtMaximum, Pods: 6, Peak: 6, Pool: "gpu", Detail: "its maximum is 2"})
			if want := (result.ScaledPool{Name: "gpu", Max: 2, End: 2, Added: 2}); scaled.Pools[1] != want || o.poolSize("gpu") != 2 {
				t.Errorf("got %+v and %d nodes, want %+v", scaled.Pools[1], o.poolSize("gpu"), want)
			}
		})
	})
}

func TestConsolidateRemovesNodesAndLosesNoPod(t *testing.T) {
	t.Parallel()
	onBoth(t, "consolidate", 0, 0, func(t *testing.T, o outcome) {
		o.want(t, 50, 0)
		// 24 pods need 4 nodes. On more than 6, one would be under half used with room for its pods elsewhere.
		pool, nodes := o.Moving.Autoscaling.Pools[0], o.poolSize("general")
		if nodes < 4 || nodes > 6 || pool.End != nodes || pool.Removed != 12-nodes || pool.Added != 0 {
			t.Errorf("%d nodes are left: %+v", nodes, o.Moving.Autoscaling)
		}
		if web := o.tally("web", profile.PoolLabel)["general"]; web != 24 || o.Moving.Unreplaced != 0 {
			t.Errorf("%d web pods have a node, and %d pods were lost for good", web, o.Moving.Unreplaced)
		}
		if lowest := o.Moving.Deployments[0].Lowest; lowest.Share() < 0.75 || lowest.Share() == 1 {
			t.Errorf("the lowest availability is %+v, under a budget of 25%%", lowest)
		}
		for name, node := range o.nodes {
			if node.Spec.Unschedulable {
				t.Errorf("%s is left cordoned", name)
			}
		}
	})
}

func TestAutoscalerNeitherOvershootsNorFlaps(t *testing.T) {
	t.Parallel()
	onBoth(t, "testdata/wave.yaml", 0, 0, func(t *testing.T, o outcome) {
		want := result.ScaledPool{Name: "general", Max: 50, Start: 1, End: 3, Added: 11, Removed: 9}
		if got := o.Moving.Autoscaling.Pools[0]; got != want || o.tally("web", profile.PoolLabel)["general"] != 9 {
			t.Errorf("got %+v, want %+v, after %+v", got, want, o.Moving.Happenings)
		}
	})
}

func TestDeschedulerKeepsToABudget(t *testing.T) {
	t.Parallel()
	o := runBuiltIn(t, sweep.Schedworker, "testdata/budgeted-drift.yaml", 0, 0)[0]
	drift, lowest := o.Moving.Drift, o.Moving.Deployments[0].Lowest
	if skew := o.skew("web", corev1.LabelTopologyZone); skew != 0 || drift.Evictions != 2 || lowest.Available != 11 {
		t.Errorf("the skew is %d and the lowest availability %+v, after %+v", skew, lowest, drift)
	}
}

func TestDriftIsRepairedWithFewEvictions(t *testing.T) {
	t.Parallel()
	onBoth(t, "drift", 0, 0, func(t *testing.T, o outcome) {
		drift, zones := o.Moving.Drift, o.tally("web", corev1.LabelTopologyZone)
		web := drift.Spreads[0]
		if zones["zone-a"] != 20 || zones["zone-b"] != 20 || zones["zone-c"] != 20 || web.End != 0 || web.Peak < 2 || web.SecondsOver == 0 {
			t.Errorf("zones hold %v after %+v", zones, web)
		}
		// Its one node that stays gives zone-c 8 of the 20.
		if drift.Evictions < 1 || drift.Evictions > 12 || web.Evictions != drift.Evictions {
			t.Errorf("%d evictions, and %d for web", drift.Evictions, web.Evictions)
		}
		for _, h := range o.Moving.Happenings {
			if h.By == "descheduler" && (h.Pods > 4 || h.Start < 3.5) {
				t.Errorf("too many or too early: %+v", h)
			}
		}
	})
}

func TestDriftStaysWithoutADescheduler(t *testing.T) {
	t.Parallel()
	p, err := profile.Load("drift", profile.Overrides{})
	must(t, err)
	// The spot nodes stay away, so that the skew is the same however slow the machine.
	p.Descheduler, p.Steps = nil, p.Steps[:3]
	text, err := p.Resolved()
	must(t, err)
	path := filepath.Join(t.TempDir(), "unrepaired.yaml")
	must(t, os.WriteFile(path, text, 0o600))

	o := runBuiltIn(t, sweep.Schedworker, path, 0, 0)[0]
	drift, skew := o.Moving.Drift, o.skew("web", corev1.LabelTopologyZone)
	if web := drift.Spreads[0]; skew < 18 || web.End != skew || web.Skew[len(web.Skew)-1].Skew != skew || drift.Descheduler || drift.Evictions != 0 {
		t.Errorf("the skew is %d, and the result has %+v", skew, drift)
	}
}
