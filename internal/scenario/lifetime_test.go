package scenario

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestShortfallsCountThePodsThatRunAtOnce(t *testing.T) {
	for _, c := range []struct {
		lifetime string
		rate     sweep.Rate
		want     string
	}{
		{"1h", sweep.Max, ""},
		{"1s..3s", 12, ""},
		{"1s..3s", 13, "at 8 nodes, workload large has room for 24 of the 26 pods that it would run at once before the nodes run out of cpu"},
		{"1h", 13, "at 8 nodes, workload large has room for 24 of the 100 pods that it would run at once before the nodes run out of cpu"},
	} {
		p := twoPools(t, "", "{template: large}", 100)
		p.Workloads[0].Lifetime, p.Sweep.Rates = c.lifetime, []sweep.Rate{c.rate}
		if got := strings.Join(Shortfalls(p), "\n"); got != c.want {
			t.Errorf("%+v\ngot %s", c, got)
		}
	}
}

func TestEveryVariantHasItsWorkloadsLifetime(t *testing.T) {
	p := twoPools(t, "", "{template: large, variants: 2}, {template: agent}", 8)
	p.Workloads[0].Lifetime = "5s"
	for _, pod := range stormPods(build(t, p, p.Cells()[0]).Storm) {
		if got := pod.Annotations[apiext.LifetimeAnnotation]; (got == "5s") != strings.HasPrefix(pod.Name, "large") {
			t.Errorf("%s has the lifetime %q", pod.Name, got)
		}
	}
}
