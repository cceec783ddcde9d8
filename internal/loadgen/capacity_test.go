package loadgen

import (
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

func TestCapacityIsOfAClusterThatHoldsTheProfilesPods(t *testing.T) {
	objective, _ := capacity.ParseObjective("p99<1s")
	for _, c := range []struct {
		profile   string
		overrides profile.Overrides
		want      int
	}{
		{"basic", profile.Overrides{}, mostResidents},
		{"basic", profile.Overrides{Pods: new(800)}, 800},
		{"basic", profile.Overrides{Nodes: []int{20, 5000}}, 250}, // 800 fit
		{"anti-affinity", profile.Overrides{Nodes: []int{500}}, 200},
		{"basic", profile.Overrides{Nodes: []int{20}, RaceAxes: profile.RaceAxes{Fullness: []int{50}}}, 10},
	} {
		p, study, err := loadForCapacity(c.profile, func() (profile.Overrides, error) { return c.overrides, nil },
			capacity.Request{Objective: objective, Budget: time.Hour, MinRate: 20})
		if err != nil {
			t.Fatal(err)
		}
		var run result.Run
		study.Describe(&run)
		if p.Load.Warmup != c.want || run.Capacity.WarmupPods != c.want {
			t.Errorf("%s with %+v: %d resident pods, recorded as %d, want %d", c.profile, c.overrides, p.Load.Warmup, run.Capacity.WarmupPods, c.want)
		}
	}
}
