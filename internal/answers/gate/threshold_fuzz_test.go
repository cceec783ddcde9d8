package gate

import (
	"math"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

// FuzzThreshold holds that a limit is a finite number, and that a threshold as a report shows it asks the same of the same cells.
func FuzzThreshold(f *testing.F) {
	for _, seed := range []string{
		"p99<50ms", "p99.9 ≤ 0.5 s", "podsPerSecond>=1e3 pods/s", "violations==0", "p99<1e999ms", "p99<1s where",
		"p99<1s WHERE nodes<=2000 and rate=max,1000 AND percentage!=default", "p50<0 where scheduler = a b, c",
	} {
		f.Add(seed, 2000, 1000.0)
	}
	f.Fuzz(func(t *testing.T, text string, nodes int, rate float64) {
		threshold, err := Parse(text)
		if err != nil {
			return
		}
		if limit := threshold.Limit; limit < 0 || math.IsNaN(limit) || math.IsInf(limit, 0) {
			t.Errorf("the limit is %v", limit)
		}
		again, err := Parse(threshold.String())
		point := sweep.Point{Scheduler: sweep.Schedworker, Nodes: nodes, Rate: sweep.Rate(rate)}
		if err != nil || again.String() != threshold.String() || again.Limit != threshold.Limit || again.aimsAt(point) != threshold.aimsAt(point) {
			t.Errorf("%q became %q, %v", threshold, again, err)
		}
	})
}
