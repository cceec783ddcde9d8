package plots

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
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
	run.Warnings = []string{"etcd is on tmpfs", "second", "third"}
	slides := choose(run, settings[1:])
	for _, name := range []string{"throughput-by-percentage", "p99-by-percentage", "latency-by-percentile", "timeline"} {
		if words := proofOf(named(t, slides, name)).words(); !strings.Contains(words, "Incomplete run: 3 of 4 cells. Warning: etcd is on tmpfs. The report has 2 more warnings.") {
			t.Errorf("%s says: %s", name, words)
		}
	}
}

func TestSlidesCarryTheWarningsAndLimitsOfTheirCells(t *testing.T) {
	run := resulttest.Sweep{Percentages: []int{10, 20}}.Run()
	settings, err := resulttest.Folder(t, run, nil).Settings()
	if err != nil {
		t.Fatal(err)
	}
	settings[0].Valid[0].Warnings = []string{"the machine was busy"}
	for limit, wantCapped := range map[result.Limit]bool{result.LimitEtcd: true, result.LimitCycle: false} {
		for i := range settings {
			settings[i].Valid[0].Bottleneck = &result.Bottleneck{Limit: limit}
		}
		words := proofOf(named(t, choose(run, settings), "throughput-by-percentage")).words()
		if !strings.Contains(words, "Warnings on 1 of 2 cells, such as: the machine was busy") || strings.Contains(words, cappedNote) != wantCapped {
			t.Errorf("limited by %s: %s", limit, words)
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
