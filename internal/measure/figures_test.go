package measure

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

const ms = time.Millisecond

// numbered is a storm whose pods are named after their slots.
type numbered struct {
	pods, warmup int
	mayWait      bool
}

func (n numbered) Len() int    { return n.pods }
func (n numbered) Warmup() int { return n.warmup }
func (n numbered) Workload(int) *scenario.Workload {
	return &scenario.Workload{Name: "web", MayWait: n.mayWait}
}

func (n numbered) SlotOf(_, name string) (int, bool) {
	slot, err := strconv.Atoi(name)
	return slot, err == nil && slot < n.pods
}

func (l *Ledger) offerAt(slot int, at, lag time.Duration) {
	l.Offer(slot, slot+1, func(int) time.Duration { return at })
	l.Sent(slot, slot+1, at+lag)
}

func (l *Ledger) seeAt(slot int, s state, detail string, at time.Duration) {
	l.see(sighting{name: strconv.Itoa(slot), state: s, detail: detail}, at)
}

// steady offers a pod each millisecond and binds it after its latency.
func steady(storm numbered, latency func(slot int) time.Duration) *Ledger {
	l := NewLedger(storm)
	for slot := range storm.pods {
		at := time.Duration(slot+1) * ms
		l.offerAt(slot, at, 0)
		l.seeAt(slot, bound, "node", at+latency(slot))
	}
	return l
}

func fill(l *Ledger) result.Cell {
	cell := result.Cell{Point: sweep.Point{Rate: 1000}}
	l.Fill(&cell)
	return cell
}

func near(got, want float64) bool { return math.Abs(got-want) <= want/500 }

func TestFiguresAgreeWithSortedLatencies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.SliceOfN(rapid.IntRange(1, 3_000_000), 2, 400).Draw(t, "latencies")
		warmup := rapid.IntRange(0, len(micros)-1).Draw(t, "warmup")
		latency := func(slot int) time.Duration { return time.Duration(micros[slot]) * time.Microsecond }
		cell := fill(steady(numbered{pods: len(micros), warmup: warmup}, latency))

		sorted := slices.Sorted(slices.Values(micros[warmup:]))
		for perMille, got := range map[int]float64{500: cell.LatencyMs.P50, 990: cell.LatencyMs.P99, 999: cell.LatencyMs.P999, 1000: cell.LatencyMs.Max} {
			if want := float64(sorted[(perMille*len(sorted)+999)/1000-1]) / 1000; !near(got, want) {
				t.Errorf("%d per mille is %v ms, want %v", perMille, got, want)
			}
		}
		var span time.Duration
		for slot := warmup; slot < len(micros); slot++ {
			span = max(span, time.Duration(slot-warmup)*ms+latency(slot))
		}
		if want := float64(len(sorted)) / span.Seconds(); !near(cell.PodsPerSecond, want) {
			t.Errorf("%v pods/s, want %v", cell.PodsPerSecond, want)
		}
		for _, timeline := range [][]result.Interval{cell.Timeline, cell.FineTimeline} {
			offered, bound := 0, 0
			for _, interval := range timeline {
				offered, bound = offered+interval.Offered, bound+interval.Bound
				if interval.Backlog != offered-bound || interval.Backlog < 0 || interval.End <= interval.Start {
					t.Fatalf("interval %+v after %d offered and %d bound", interval, offered, bound)
				}
			}
			if offered != len(sorted) || bound != len(sorted) {
				t.Errorf("the timeline has %d offered and %d bound, want %d", offered, bound, len(sorted))
			}
		}
	})
}

func TestPodsThatNeverBindAreInfinitelyLateUnlessExpected(t *testing.T) {
	for _, mayWait := range []bool{false, true} {
		l := NewLedger(numbered{pods: 100, mayWait: mayWait})
		for slot := range 100 {
			l.offerAt(slot, ms, 0)
			if slot < 2 {
				l.seeAt(slot, unschedulable, "too big", 2*ms)
			} else {
				l.seeAt(slot, bound, "node", 6*ms)
			}
		}
		cell := fill(l)
		if never := cell.LatencyMs.P99 == result.Never; never == mayWait || !near(cell.LatencyMs.P50, 5) {
			t.Errorf("mayWait %v: latency %+v", mayWait, cell.LatencyMs)
		}
		if want := []result.Waiting{{Workload: "web", Pods: 2, Reason: "too big", Expected: mayWait}}; !slices.Equal(cell.Waiting, want) {
			t.Errorf("waiting %+v, want %+v", cell.Waiting, want)
		}
	}
}

func TestEachOfferedPodIsCountedOnce(t *testing.T) {
	l := NewLedger(numbered{pods: 5})
	for slot := range 4 {
		l.offerAt(slot, ms, 0)
	}
	l.seeAt(0, unschedulable, "full", 2*ms)
	l.seeAt(0, bound, "first", 11*ms)
	l.seeAt(0, bound, "second", 99*ms)
	l.seeAt(1, unschedulable, "full", 2*ms)
	l.seeAt(2, pending, "", 2*ms)
	l.seeAt(4, bound, "never offered", 2*ms)

	if got, want := l.Tally(), (Tally{Uncreated: 1, Pending: 1, Unschedulable: 1, Bound: 1}); got != want {
		t.Errorf("tally %+v, want %+v", got, want)
	}
	if got := l.Uncreated(2 * ms); !slices.Equal(got, []int{3}) {
		t.Errorf("uncreated %v, want slot 3", got)
	}
	cell := fill(l)
	if want := (result.Pods{Offered: 4, Bound: 1, Unschedulable: 1, Pending: 1, Lost: 1}); cell.Pods != want {
		t.Errorf("pods %+v, want %+v", cell.Pods, want)
	}
	if !near(cell.Seconds, 0.010) {
		t.Errorf("%v s, want the 10 ms to the first sighting of the binding", cell.Seconds)
	}
}

func TestSaturation(t *testing.T) {
	for name, tc := range map[string]struct {
		latency func(slot int) time.Duration
		want    bool
	}{
		"quick":                           {func(int) time.Duration { return 3 * ms }, false},
		"slow but steady":                 {func(int) time.Duration { return 900 * ms }, false},
		"5% too slow":                     {func(slot int) time.Duration { return ms + time.Duration(slot)*ms/20 }, true},
		"every other pod jumps the queue": {func(slot int) time.Duration { return ms + time.Duration(slot%2*slot)*ms }, true},
		"a stall that passes": {func(slot int) time.Duration {
			if slot >= 1000 && slot < 2000 {
				return time.Duration(2000-slot) * ms
			}
			return ms
		}, false},
	} {
		if got := fill(steady(numbered{pods: 4000}, tc.latency)).Saturated; got != tc.want {
			t.Errorf("%s: saturated is %v", name, got)
		}
	}
}

func TestABacklogShowsThoughTheClusterFillsUp(t *testing.T) {
	l := NewLedger(numbered{pods: 1000, mayWait: true})
	for slot := range 1000 {
		verdict := bound
		if slot >= 800 {
			verdict = unschedulable
		}
		l.offerAt(slot, time.Duration(slot)*ms, 0)
		l.seeAt(slot, verdict, "", time.Duration(2*slot+1)*ms)
	}
	if !fill(l).Saturated {
		t.Error("not saturated, at half the offered rate")
	}
}

func TestALateGeneratorIsReportedAndCountsAsLatency(t *testing.T) {
	for _, tc := range []struct {
		lag              time.Duration
		invalid, warning int
	}{{ms, 0, 0}, {20 * ms, 0, 1}, {150 * ms, 1, 0}} {
		l := NewLedger(numbered{pods: 1})
		l.offerAt(0, ms, tc.lag)
		l.seeAt(0, bound, "node", ms+tc.lag+5*ms)
		cell := fill(l)
		if len(cell.InvalidBecause) != tc.invalid || len(cell.Warnings) != tc.warning || !near(cell.LatencyMs.P99, milliseconds(tc.lag)+5) {
			t.Errorf("lag %v: invalid %q, warnings %q, p99 %v", tc.lag, cell.InvalidBecause, cell.Warnings, cell.LatencyMs.P99)
		}
	}
}

func TestADroppedSampleMakesTheCellInvalid(t *testing.T) {
	cell := fill(steady(numbered{pods: 1}, func(int) time.Duration { return -ms / 2 }))
	if !strings.Contains(strings.Join(cell.InvalidBecause, ""), "1 samples") {
		t.Errorf("invalid because %q", cell.InvalidBecause)
	}
}

func TestStagesSplitTheLatencyAndStateTheirCoverage(t *testing.T) {
	l := NewLedger(numbered{pods: 2})
	wall := func(d time.Duration) int64 { return l.started.Add(d).UnixMicro() }
	l.offerAt(0, 100*ms, 0)
	l.offerAt(1, 100*ms, 0)
	l.see(sighting{name: "0", state: bound, stamps: apiext.Stamps{
		Received: wall(110 * ms), Queued: wall(130 * ms), CycleStart: wall(160 * ms), CycleEnd: wall(200 * ms), Examined: 500, Attempts: 1,
	}}, 250*ms)
	l.see(sighting{name: "1", state: bound, stamps: apiext.Stamps{Received: wall(110 * ms), Queued: wall(time.Hour)}}, 250*ms)

	cell := fill(l)
	if len(cell.Stages) != len(stageNames) || *cell.NodesExamined != 500 {
		t.Fatalf("stages %+v, %v nodes examined", cell.Stages, *cell.NodesExamined)
	}
	for i, coverage := range []float64{1, 0.5, 0.5, 0.5, 0.5} {
		if stage := cell.Stages[i]; stage.Coverage != coverage || !near(stage.MeanMs, float64(10*(i+1))) {
			t.Errorf("%s: mean %v ms at coverage %v", stage.Name, stage.MeanMs, stage.Coverage)
		}
	}
}
