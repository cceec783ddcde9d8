package result

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestQualityPoolsSamplesAndAveragesEndStates(t *testing.T) {
	quality := func(pods, missed int, x float64) *Quality {
		return &Quality{
			Choices: &Choices{Pods: pods, ScoreLost: 8 * x, ScoreLostShare: x, BestNodeShare: x, Preferences: []Preference{{"taints", pods, missed}}},
			Caveats: []string{"odd"}, NodesUsed: 8 * x, Resources: []ResourceUse{{CPU, x, x, x}}, Skews: []Skew{{"web", new(8 * x), 16 * x}},
		}
	}
	s := Setting{Valid: []Cell{{Quality: quality(100, 1, 0.25)}, {Quality: quality(300, 2, 0.75)}}}
	want := quality(400, 3, 0.5)
	want.Choices = quality(400, 3, 0.625).Choices
	for range 2 { // the repeats must stay as they were
		if diff := cmp.Diff(want, s.Quality()); diff != "" {
			t.Error(diff)
		}
	}
	if s.Valid = append(s.Valid, Cell{}); s.Quality() != nil {
		t.Error("a repeat without the figures was passed over")
	}
}
