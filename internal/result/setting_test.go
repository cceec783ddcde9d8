package result_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

// repeat describes a cell whose bound pods all take the same time.
type repeat struct {
	bound, neverBound           int
	ms, podsPerSecond, examined float64
	invalid                     bool
}

func combine(t *testing.T, repeats ...repeat) result.Setting {
	t.Helper()
	run := resulttest.Sweep{Rates: []sweep.Rate{100}, Repeats: len(repeats)}.Run()
	settings, err := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		r, h := repeats[s.Repeat], result.NewHistogram()
		check(t, h.RecordValues(int64(r.ms*1e6), int64(r.bound)))
		*s = resulttest.Storm(s.Point, r.bound, r.neverBound)
		s.Histograms = result.Histograms{result.EndToEnd: h, result.Queue: h}
		s.LatencyMs, s.NodesExamined = result.Summarize(h, int64(r.neverBound)), &r.examined
		if r.bound > 0 {
			s.SetPodsPerSecond(r.podsPerSecond)
			s.Stages = []result.Stage{{Name: result.Queue, LatencyMs: *result.Summarize(h, 0), MeanMs: r.ms, Coverage: 1}}
		}
		if r.invalid {
			s.Saturated = true
			s.Invalidate("lost etcd")
		}
	}).Settings()
	check(t, err)
	return settings[0]
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/1000 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestRepeatsAreMergedAndInvalidOnesLeftOut(t *testing.T) {
	s := combine(t,
		repeat{bound: 900, ms: 1, podsPerSecond: 10, examined: 100},
		repeat{bound: 95, ms: 20, podsPerSecond: 90, examined: 200},
		repeat{bound: 5, ms: 300, podsPerSecond: 20, examined: 1000},
		repeat{bound: 500, neverBound: 500, ms: 9000, podsPerSecond: 1, invalid: true})
	near(t, "p50", s.LatencyMs.P50, 1)
	near(t, "p99", s.LatencyMs.P99, 20)
	near(t, "max", s.LatencyMs.Max, 300)
	near(t, "lowest p99", s.P99RangeMs.Low, 1)
	near(t, "highest p99", s.P99RangeMs.High, 300)
	near(t, "pods/s", s.PodsPerSecond, 20)
	near(t, "nodes examined", *s.NodesExamined, 114)
	near(t, "stage mean", s.Stages[0].MeanMs, 4.3)
	near(t, "stage p99", s.Stages[0].LatencyMs.P99, 20)
	near(t, "CPU", s.Roles[0].CPUSeconds, 0.75)
	if s.Saturated || s.Pods != (result.Pods{Offered: 1000, Bound: 1000}) || s.PodsPerSecondRange != (result.Range{Low: 10, High: 90}) || len(s.Invalid) != 1 || s.Planned != 4 {
		t.Errorf("saturated %t, pods %+v, range %+v, %d of %d invalid", s.Saturated, s.Pods, s.PodsPerSecondRange, len(s.Invalid), s.Planned)
	}
}

func TestNeverBoundPodsAreMergedToo(t *testing.T) {
	within := combine(t, repeat{bound: 990, neverBound: 4, ms: 2, podsPerSecond: 30}, repeat{neverBound: 6})
	near(t, "p99 with 1% never bound", within.LatencyMs.P99, 2)
	near(t, "median of two", within.PodsPerSecond, 15)
	near(t, "waiting pods", float64(within.Waiting[0].Pods), 10)
	if beyond := combine(t, repeat{bound: 989, neverBound: 5, ms: 2, podsPerSecond: 30}, repeat{neverBound: 6}); beyond.LatencyMs.P99 != result.Never {
		t.Errorf("p99 with 1.1%% never bound is %v", beyond.LatencyMs.P99)
	}
}

func TestSettingsAreSorted(t *testing.T) {
	run := resulttest.Sweep{Schedulers: []string{"z", "a"}, Nodes: []int{50, 9}, Rates: []sweep.Rate{sweep.Max, 5}}.Run()
	settings, err := resulttest.Folder(t, run, nil).Settings()
	check(t, err)
	var got []string
	for _, s := range settings {
		got = append(got, fmt.Sprintf("%s/%s/%d", s.Scheduler, s.Rate, s.Nodes))
	}
	if want := "z/5/9 z/5/50 z/max/9 z/max/50 a/5/9 a/5/50 a/max/9 a/max/50"; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}
