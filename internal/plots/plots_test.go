package plots

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

var bothRates = []sweep.Rate{1000, sweep.Max}

func slidesOf(t *testing.T, run result.Run, edit func(*resulttest.Sample)) []slide {
	t.Helper()
	settings, err := resulttest.Folder(t, run, edit).Settings()
	if err != nil {
		t.Fatal(err)
	}
	return choose(run, settings)
}

func named(t *testing.T, slides []slide, name string) slide {
	t.Helper()
	i := slices.IndexFunc(slides, func(s slide) bool { return s.name == name })
	if i < 0 {
		t.Fatalf("no slide is named %s", name)
	}
	return slides[i]
}

func TestFiguresFollowThePlan(t *testing.T) {
	two := []int{10, 100}
	for _, test := range []struct {
		axes resulttest.Sweep
		want string
	}{
		{resulttest.Sweep{}, "throughput-by-percentage stages-rmax timeline-rmax"},
		{resulttest.Sweep{Nodes: two}, "throughput-by-nodes stages-rmax timeline-rmax"},
		{resulttest.Sweep{Nodes: two, Percentages: two, Rates: bothRates},
			"throughput-by-percentage throughput-by-nodes throughput-heat-map p99-by-percentage p99-by-nodes p99-heat-map latency-by-percentile stages timeline timeline-rmax"},
		{resulttest.Sweep{Percentages: two, Rates: []sweep.Rate{20, 0.5}},
			"throughput-by-percentage-r0.5 throughput-by-percentage-r20 p99-by-percentage-r0.5 p99-by-percentage-r20 " +
				"latency-by-percentile-r0.5 stages-r0.5 timeline-r0.5 latency-by-percentile-r20 stages-r20 timeline-r20"},
		{resulttest.Sweep{Schedulers: []string{"b", "a"}, Nodes: two},
			"throughput-by-scheduler throughput-by-nodes-b throughput-by-nodes-a stages-b-rmax timeline-b-rmax stages-a-rmax timeline-a-rmax"},
		{resulttest.Sweep{Workers: []int{1, 4}}, "conflicts-by-workers throughput-by-workers throughput-by-scheduler stages-w1-rmax timeline-w1-rmax stages-w4-rmax timeline-w4-rmax"},
	} {
		var names []string
		for _, s := range slidesOf(t, test.axes.Run(), nil) {
			names = append(names, s.name)
			if !IsFigureFile(s.name + ".png") {
				t.Errorf("%s is not recognised as a figure", s.name)
			}
		}
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%+v:\n got %s\nwant %s", test.axes, got, test.want)
		}
	}
}

func TestNoValidCellMeansNoFigure(t *testing.T) {
	run := resulttest.Sweep{Workers: []int{1, 2}, Rates: bothRates}.Run()
	if slides := slidesOf(t, run, func(s *resulttest.Sample) { s.Invalidate("lost etcd") }); len(slides) > 0 {
		t.Errorf("drew %s", slides[0].name)
	}
}

func TestCaveatsAppearOnlyWhereTheyApply(t *testing.T) {
	run := resulttest.Sweep{Percentages: []int{10, 20}, Rates: []sweep.Rate{1000}}.Run()
	plain := proofOf(named(t, slidesOf(t, run, nil), "p99-by-percentage")).words()
	for want, edit := range map[string]func(*resulttest.Sample){
		"saturated":                func(s *resulttest.Sample) { s.Saturated = true },
		"never":                    func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, 0, 500) },
		"Too few samples":          func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, 298, 0) },
		"Left out: 1 invalid cell": func(s *resulttest.Sample) { s.Invalidate("lost etcd") },
	} {
		slides := slidesOf(t, run, func(s *resulttest.Sample) {
			if s.Percentage == 20 {
				edit(s)
			}
		})
		if got := proofOf(named(t, slides, "p99-by-percentage")).words(); !strings.Contains(got, want) || strings.Contains(plain, want) {
			t.Errorf("want %q in\n%s\nand not in\n%s", want, got, plain)
		}
	}
}

func TestLatencyIsNotPlottedAtRateMax(t *testing.T) {
	for _, s := range slidesOf(t, resulttest.Sweep{Percentages: []int{0, 100}}.Run(), nil) {
		if words := proofOf(s).words(); strings.Contains(words, "p99") || strings.Contains(words, "capped") || strings.Contains(words, "aturated") {
			t.Errorf("%s says: %s", s.name, words)
		}
	}
}

func TestThroughputFallsBackToACappedRate(t *testing.T) {
	slides := slidesOf(t, resulttest.Sweep{Rates: bothRates}.Run(), func(s *resulttest.Sample) {
		if s.Rate == sweep.Max {
			s.Invalidate("lost etcd")
		}
	})
	if title := named(t, slides, "throughput-by-percentage-r1000").title; !strings.Contains(title, "capped by the offered rate") {
		t.Errorf("title %q does not say that the rate caps it", title)
	}
}

// The test reads the line off the slide as a person would: against the labels of the axes.
func TestLinePassesThroughItsFiguresAndSkipsTheDefault(t *testing.T) {
	rates := map[int]float64{0: 100, 10: 400, 50: 300, 100: 200}
	run := resulttest.Sweep{Nodes: []int{1700}, Percentages: []int{0, 10, 50, 100}}.Run()
	p := proofOf(named(t, slidesOf(t, run, func(s *resulttest.Sample) { s.SetPodsPerSecond(rates[s.Percentage]) }), "throughput-by-percentage"))
	middle := func(label string) vg.Point {
		box := p.texts[slices.IndexFunc(p.texts, func(t placedText) bool { return t.text == label })].box
		return box.Min.Add(box.Max).Scale(0.5)
	}
	want := []vg.Point{{X: middle("10%").X, Y: middle("400").Y}, {X: middle("50%").X, Y: middle("300").Y}, {X: middle("100%").X, Y: middle("200").Y}}
	near := func(step vg.PathComp, to vg.Point) bool {
		return math.Hypot(float64(step.Pos.X-to.X), float64(step.Pos.Y-to.Y)) < 4
	}
	if !slices.ContainsFunc(p.Actions, func(action recorder.Action) bool {
		stroke, ok := action.(*recorder.Stroke)
		return ok && slices.EqualFunc(stroke.Path, want, near)
	}) {
		t.Errorf("no line joins exactly %v", want)
	}
	if words := p.words(); !strings.Contains(words, "1,700 nodes 629 170 850 1,700") {
		t.Errorf("the nodes sought are missing from: %s", words)
	}
}

func TestCurveAgreesWithTheSummary(t *testing.T) {
	for _, pods := range []int{1, 100, 1000, 1500} {
		run := resulttest.Sweep{Rates: []sweep.Rate{1000}}.Run()
		settings, err := resulttest.Folder(t, run, func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, pods, 0) }).Settings()
		if err != nil {
			t.Fatal(err)
		}
		c, l := curve{setting: settings[0]}, settings[0].LatencyMs
		got, want := []float64{c.at(atMedian), c.at(2), c.at(3), c.at(c.end())}, []float64{l.P50, l.P99, l.P999, l.Max}
		if !slices.Equal(got, want) {
			t.Errorf("%d pods: p50, p99, p99.9 and the end are drawn at %v, want %v", pods, got, want)
		}
	}
}

func TestScaleHoldsEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Float64Range(1e-4, 1e8), rapid.SampledFrom([]float64{0, 1, 1000, result.Never}))
		values := rapid.SliceOfN(value, 1, 5).Draw(t, "values")
		s := scaleFor(values, 1.03, 7, human.Exact)
		for _, v := range values {
			if place := s.place(v); !(place >= 0 && place <= 1) || s.never && (place > neverBand) != (v == result.Never) {
				t.Fatalf("%v is placed at %v on %+v", v, place, s)
			}
		}
		if len(s.ticks) > 7 {
			t.Fatalf("%d ticks", len(s.ticks))
		}
	})
}

func TestSliverAtTheEndIsNoSpike(t *testing.T) {
	cell := result.Cell{Timeline: []result.Interval{{End: 1, Bound: 100}, {Start: 1, End: 2, Bound: 100}, {Start: 2, End: 2.001, Bound: 50}}}
	if got, want := timelineOf(cell).ratesTrack(100).top, 150/1.001; math.Abs(got-want) > 1e-6 {
		t.Errorf("highest rate %v, want %v", got, want)
	}
}

func TestOfferedRateHoldsUntilArrivalsEnd(t *testing.T) {
	steps := timeline{{End: 1, Offered: 100, Bound: 90}, {Start: 1, End: 1.4, Bound: 10}}
	offered := steps.ratesTrack(100).traces[0].samples
	if first, last := *offered[0].value, *offered[len(offered)-1].value; first != 100 || last != 0 {
		t.Errorf("the offered rate runs from %v to %v, want 100 to 0", first, last)
	}
}

func TestOnlyShortCellsUseTheFineTimeline(t *testing.T) {
	for pods, want := range map[int]float64{300: 0.1, 3000: 1} {
		cell := resulttest.Storm(sweep.Point{Scheduler: sweep.Schedworker, Nodes: 100, Workers: 1, Rate: 100}, pods, 0).Cell
		if got := timelineOf(cell)[0].End; got != want {
			t.Errorf("%d pods at 100 a second: steps of %v s, want %v", pods, got, want)
		}
	}
}
