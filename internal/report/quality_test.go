package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestQualityTableHasOnlyColumnsWithMeaning(t *testing.T) {
	setting := func(percentage int, q *result.Quality) result.Setting {
		return result.Setting{Point: sweep.Point{Scheduler: "kube-scheduler", Nodes: 500, Percentage: percentage, Workers: 1}, Valid: []result.Cell{{Quality: q}}}
	}
	if tables := qualityTables([]result.Setting{setting(5, nil)}); tables != nil {
		t.Errorf("a result without the figures has %+v", tables)
	}
	tables := qualityTables([]result.Setting{setting(5, nil), setting(100, &result.Quality{
		Choices: &result.Choices{Pods: 10, BestNodeShare: 1}, NodesUsed: 7, Caveats: []string{"an extender is left out"},
		Resources: []result.ResourceUse{{Name: result.CPU}, {Name: result.GPU, Stranded: 0.5}},
	})})
	var names []string
	for _, column := range tables[0].Columns {
		names = append(names, column.Name)
	}
	if want := []string{"nodes", "to score", "lost", "of best", "best node", "used", "stranded GPUs"}; !slices.Equal(names, want) {
		t.Fatalf("columns %q, want %q", names, want)
	}
	if got := tables[0]; got.Rows[0][2] != absent || got.Rows[1][5] != "7" || !strings.Contains(got.Caption, "an extender") || !strings.Contains(got.Title, "kube-scheduler") {
		t.Errorf("table %+v", got)
	}
}

func TestLostIsExplainedUnderTheFirstTableThatHasIt(t *testing.T) {
	setting := func(scheduler string, choices *result.Choices) result.Setting {
		return result.Setting{Point: sweep.Point{Scheduler: scheduler, Percentage: 100}, Valid: []result.Cell{{Quality: &result.Quality{Choices: choices}}}}
	}
	tables := qualityTables([]result.Setting{setting("a", nil), setting("b", &result.Choices{Pods: 1}), setting("c", &result.Choices{Pods: 1})})
	if tables[0].Caption != "" || !strings.HasPrefix(tables[1].Caption, "Lost is") || tables[2].Caption != "" {
		t.Errorf("%+v", tables)
	}
}
