package runner

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

func TestOnlyASampledSearchLosesScore(t *testing.T) {
	p, err := profile.Load("testdata/quality.yaml", profile.Overrides{})
	must(t, err)
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	if len(folder.Cells) != 2 {
		t.Fatalf("%d cells, want 2", len(folder.Cells))
	}
	for _, cell := range folder.Cells {
		q := cell.Quality
		if q == nil || q.Choices == nil || q.Choices.Pods != 1000 || q.Caveats != nil || q.NodesUsed != float64(cell.NodesUsed) {
			t.Fatalf("at %d%%: quality %+v, %d nodes used, warnings %q", cell.Percentage, q, cell.NodesUsed, cell.Warnings)
		}
		if flawless := q.Choices.ScoreLost == 0 && q.Choices.BestNodeShare == 1; flawless != (cell.Percentage == 100) {
			t.Errorf("at %d%%: %+v", cell.Percentage, q.Choices)
		}
	}
}
