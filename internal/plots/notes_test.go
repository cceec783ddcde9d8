package plots

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func TestEverySlideCarriesTheCaveatsOfItsRun(t *testing.T) {
	run := resulttest.Sweep{Percentages: []int{10, 20}, Rates: bothRates}.Run()
	settings, err := resulttest.Folder(t, run, nil).Settings()
	if err != nil {
		t.Fatal(err)
	}
	if notes := runCaveats(run, settings); len(notes) > 0 {
		t.Errorf("a whole run has the caveats %q", notes)
	}
	run.Warnings = []string{"etcd is on tmpfs"}
	slides := choose(run, settings[1:])
	for _, name := range []string{"throughput-by-percentage", "p99-by-percentage", "latency-by-percentile", "timeline"} {
		if words := proofOf(named(t, slides, name)).words(); !strings.Contains(words, "Incomplete run: 3 of 4 cells. Warning: etcd is on tmpfs.") {
			t.Errorf("%s says: %s", name, words)
		}
	}
}

func TestSlideCountsTheRunsBehindItsPoints(t *testing.T) {
	for repeats, want := range map[int]string{1: "a single run", 2: "the median of 2 runs", 3: "the median of 2–3 runs"} {
		slides := slidesOf(t, resulttest.Sweep{Percentages: []int{10, 20}, Repeats: repeats}.Run(), func(s *resulttest.Sample) {
			if s.Percentage == 10 && s.Repeat == 2 {
				s.Invalidate("lost etcd")
			}
		})
		if words := proofOf(named(t, slides, "throughput-by-percentage")).words(); !strings.Contains(words, want) {
			t.Errorf("want %q in: %s", want, words)
		}
	}
}
