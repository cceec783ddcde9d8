package scenario_test

import (
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

func TestACensusCountsWhatIsBuilt(t *testing.T) {
	for name, passes := range map[string]bool{"basic": false, "mixed": false, "churn": true} {
		p, err := profile.Load(name, profile.Overrides{Nodes: []int{100, 300}})
		if err != nil {
			t.Fatal(err)
		}
		counter := scenario.NewCounter(p)
		// The second time is from its memory.
		for _, point := range append(p.Cells(), p.Cells()...) {
			built, err := scenario.Build(p, point)
			if err != nil {
				t.Fatal(err)
			}
			got, err := counter.Count(point)
			if err != nil {
				t.Fatal(err)
			}
			var bytes float64
			for slot := range built.Storm.Len() {
				bytes += float64(built.Storm.Pod(slot).Size())
			}
			storm := got.Lasting
			if passes {
				storm = got.Passing
			}
			// Names, and the labels and owners of variants, are left out.
			if int(got.Nodes.Count) != len(built.Nodes) || int(got.Placed.Count) != len(built.Placed) ||
				int(storm.Count+0.5) != built.Storm.Len() || storm.Bytes > bytes || storm.Bytes < bytes/2 {
				t.Errorf("%s: %+v for %d nodes, %d placed pods and a storm of %d in %v bytes", name, got, len(built.Nodes), len(built.Placed), built.Storm.Len(), bytes)
			}
		}
	}
}
