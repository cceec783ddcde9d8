package plots

import (
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestEachOtherSettingHasALabelledLineAgainstWorkers(t *testing.T) {
	var run result.Run
	var settings []result.Setting
	for _, race := range []sweep.Race{{}, {Sharded: true}, {BestOf: 1}, {BestOf: 8}, {StalenessMs: 50}, {Sharded: true, BestOf: 8}, {Unchecked: true}} {
		for _, workers := range []int{1, 4} {
			point := sweep.Point{Scheduler: sweep.Schedworker, Nodes: 100, Workers: workers, Race: race, Fullness: 90}
			cell := resulttest.Storm(point, 100, 0).Cell
			cell.SetConflicts(map[string]int{"spread": workers}, false)
			cell.RelateConflicts(100)
			run.Planned = append(run.Planned, point)
			settings = append(settings, result.Setting{Point: point, Valid: []result.Cell{cell}, Pods: cell.Pods, Contention: cell.Contention})
		}
	}
	legends := map[string][]string{}
	for _, s := range choose(run, settings) {
		if legends[s.name] != nil || !IsFigureFile(s.name+".png") {
			t.Errorf("the name %s is taken, or would not be cleaned up", s.name)
		}
		for _, e := range s.legend.series {
			legends[s.name] = append(legends[s.name], e.label)
		}
	}
	firstSix := []string{"defaults", "shards", "best node", "best of 8", "50ms stale", "shards, best of 8"}
	for name, want := range map[string][]string{
		"conflicts-by-workers": firstSix, "throughput-by-workers": firstSix, "conflicts-by-cause": firstSix,
		"conflicts-by-workers-2": {"check off"}, "violations-by-workers-2": {"check off"}, "violations-by-workers": nil,
	} {
		if !slices.Equal(legends[name], want) {
			t.Errorf("%s has the lines %q, want %q", name, legends[name], want)
		}
	}
}
