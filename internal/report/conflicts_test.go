package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestTheConflictsTableTellsZeroFromUnknownAndALowerBound(t *testing.T) {
	setting := func(race sweep.Race, change func(*result.Setting)) result.Setting {
		point := sweep.Point{Scheduler: sweep.Schedworker, Nodes: 100, Workers: 4, Race: race}
		s := result.Setting{Point: point, Valid: []result.Cell{resulttest.Storm(point, 100, 0).Cell}, PodsPerSecond: 500}
		change(&s)
		s.RelateConflicts(100)
		return s
	}
	table := conflictsTable([]result.Setting{
		setting(sweep.Race{}, func(s *result.Setting) { s.SetConflicts(map[string]int{"ports": 5, "spread": 20}, true) }),
		setting(sweep.Race{Sharded: true}, func(*result.Setting) {}),
		setting(sweep.Race{Unchecked: true}, func(s *result.Setting) { s.SetConflicts(nil, false); s.Violations = 7 }),
	})
	var got []string
	for _, row := range table.Rows {
		got = append(got, strings.Join(row, "|"))
	}
	want := []string{"4||500|≥25|≥25.0%|≥20.0%||spread 20, ports 5", "4|shards|500|–|–|–||", "4|check off|500|0|0%|0%|7|"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
