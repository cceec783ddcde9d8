package report

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func wantWords(t *testing.T, view, text string, wanted ...string) {
	t.Helper()
	text = strings.Join(strings.Fields(text), " ")
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("the %s lacks %q:\n%s", view, want, text)
		}
	}
}

func TestEveryViewTellsOfTheWorstValidCell(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{Nodes: []int{10, 20, 30}}.Run(), func(s *resulttest.Sample) {
		s.Move(map[int]int{10: 27, 20: 15, 30: 0}[s.Nodes])
		s.Call(float64(s.Nodes) / 100)
		if s.Nodes == 30 {
			s.Invalidate("lost etcd")
		}
	})
	settings, err := f.Settings()
	check(t, err)
	var brief strings.Builder
	check(t, WriteBrief(&brief, f))
	for view, text := range map[string]string{"table": tableOf(t, f), "brief": brief.String(), "page": pageWithoutPlots(t, f), "markdown": markdown(summarize(f, settings))} {
		wantWords(t, view, text, "web had 15 of 30 pods", "worst of 2 valid cells: 20 nodes", "up to 1.50 s", "shop/strict", "1 drain was given up",
			"4 pods of huge: too large for the pool's nodes (node: Insufficient cpu)", "0.250 node-hours", "peaked at 9 and ended at 1",
			"From 10% of the calls (10 nodes) to 20% (20 nodes)", "100–200 µs to a call, or 1.10–1.20 ms with sidecars", "No packets are sent", "up to 10% of the calls from web to api")
	}
	wantWords(t, "table", tableOf(t, f), "10 nodes web 90% 27 of 30 0.50 s 2.50 s calm 100%", "web → api 10 → 3 any 70% 0% 20% 10%", "Also bound, and not the storm's: 15 pods")
}

func TestAPodThatNeverCameBackIsNoTime(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) {
		s.Move(20)
		r := s.Moving.Rescheduling
		r.Replaced, r.NeverReplaced, r.BoundMs.Max = 8, 2, result.Never
	})
	wantWords(t, "table", tableOf(t, f), "Never rescheduled: 2 of the 10 pods lost", "10 8 2 800 ms never never", "0.50 s 3.50 s steps fail zone-a 10")
}

func TestAClusterThatWasOnlyPreparedReadsLikeAStillOne(t *testing.T) {
	run := resulttest.Sweep{}.Run()
	prepared := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		s.Moving = &result.Moving{Seconds: 3, Happenings: []result.Happening{{By: "prepare", Start: -2, End: -1}}, Nodes: []result.NodeCount{{Nodes: 5}}}
	})
	if got, want := tableOf(t, prepared), tableOf(t, resulttest.Folder(t, run, nil)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if text := pageWithoutPlots(t, prepared); strings.Contains(text, `id="moving"`) || strings.Contains(text, `id="traffic"`) {
		t.Error("the page has a section without data")
	}
}

func TestTrafficWithoutCallersSaysSo(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) {
		s.Traffic = &result.Traffic{Calls: []result.Call{{From: "job", To: "api", Weight: 1, Endpoints: 3}}}
	})
	wantWords(t, "table", tableOf(t, f), "no caller was running at the end", "job → api 0 → 3 – – –")
}

func TestADrainThatWasGivenUpIsTheHeadline(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) {
		s.Move(20)
		s.Moving.BlockedDrains = []result.BlockedDrain{{Budget: "a/slow", Seconds: 9}, {Budget: "a/slow", Seconds: 1}, {Budget: "a/stuck", Seconds: 4, GaveUp: true}}
	})
	wantWords(t, "table", tableOf(t, f), "Disruption: 1 drain was given up, after 4.00 s: blocked by the budget a/stuck.", "2 drains were held up, for up to 9.00 s: the longest by the budget a/slow.")
}

func TestRepeatsAreNumberedAsInTheProgress(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{Repeats: 2}.Run(), func(s *resulttest.Sample) { s.Move(27 - 12*s.Repeat) })
	wantWords(t, "label", f.Cells[1].Label(), "repeat 2")
	wantWords(t, "table", tableOf(t, f), "worst of 2 valid cells: repeat 2.")
}
