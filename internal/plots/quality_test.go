package plots

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestQualityFiguresNameTheSchedulerAndItsCaveats(t *testing.T) {
	var run result.Run
	var settings []result.Setting
	for _, percentage := range []int{0, 5, 100} {
		point := sweep.Point{Scheduler: sweep.KubeScheduler, Nodes: 500, Percentage: percentage, Workers: 1, Rate: sweep.Max}
		quality := &result.Quality{Choices: &result.Choices{Pods: 10, ScoreLost: float64(100 - percentage)}, Caveats: []string{"an extender is left out"}}
		run.Planned = append(run.Planned, point)
		settings = append(settings, result.Setting{Point: point, PodsPerSecond: 100, Valid: []result.Cell{{Point: point, Quality: quality}}})
	}
	names := func() (names []string) {
		for _, s := range where(choose(run, settings), func(s slide) bool { return strings.HasPrefix(s.name, "quality") }) {
			if _, err := s.svg(); err != nil || !strings.Contains(s.subtitle, "kube-scheduler") || !strings.Contains(strings.Join(s.notes, " "), "an extender") {
				t.Errorf("%s: error %v, subtitle %q, notes %q", s.name, err, s.subtitle, s.notes)
			}
			names = append(names, s.name)
		}
		return names
	}
	if got, want := names(), []string{"quality-against-speed", "quality-by-percentage"}; !slices.Equal(got, want) {
		t.Errorf("figures %q, want %q", got, want)
	}
	for _, s := range settings {
		s.Valid[0].Quality = nil
	}
	if got := names(); got != nil {
		t.Errorf("a result without the figures has %q", got)
	}
}

func TestALabelStandsNearestItsOwnPointAndOffTheLine(t *testing.T) {
	l := labeller{area: vg.Rectangle{Max: vg.Point{X: 400, Y: 400}}, lines: [][]vg.Point{{{X: 200, Y: 200}, {X: 400, Y: 100}}}}
	l.add(vg.Point{X: 200, Y: 200}, "100%")
	l.add(vg.Point{X: 160, Y: 230}, "65%")
	placed := l.place()
	if len(placed) != 2 {
		t.Fatalf("placed %v", placed)
	}
	for i, p := range placed {
		if gap(p.box, l.points[1-i].box) <= gap(p.box, l.points[i].box)+2 || !l.clearOfLines(p.box) {
			t.Errorf("%s is at %v", p.text, p.box)
		}
	}
}
