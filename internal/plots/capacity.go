package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// addCapacity has a figure for each variant and percentage, with a series for each cluster size.
func (d *deck) addCapacity() {
	if d.all.run.Capacity == nil {
		return
	}
	var cells []result.Cell
	for _, s := range d.all.settings {
		cells = slices.Concat(cells, s.Valid, s.Invalid)
	}
	a, err := capacity.Of(d.all.run, cells)
	if err != nil {
		return // The answer says so.
	}
	groupOf := func(p sweep.Point) sweep.Point {
		p.Nodes, p.Rate, p.Repeat = 0, sweep.Max, 0
		return p
	}
	groups := distinct(d.all.run.Planned, groupOf)
	for i, group := range groups {
		v := d.all
		if v.facts = []string{human.Scheduler(group), human.Scoring(group.Percentage)}; len(groups) > 1 {
			v.suffix = fmt.Sprintf("-%d", i+1)
		}
		d.add(capacitySlide(v, a, where(a.Settings, func(s capacity.Setting) bool { return groupOf(s.Point) == group })))
	}
}

func capacitySlide(v view, a capacity.Answer, settings []capacity.Setting) (slide, bool) {
	s := slide{
		name: v.fileName("capacity"), title: "Capacity: latency against offered rate", subtitle: v.subtitle(), legend: legend{heading: "Nodes"},
		notes: []string{fmt.Sprintf("Each point is one trial. One below the objective can fail too, as when its backlog grows. A bar is the %s interval for the rate at which half of all trials hold %s; an arrow means at least.", human.Share(a.Confidence), a.Objective)},
	}
	if a.UpperBound {
		s.title = "Capacity on fakeapi: an upper bound for a real control plane"
	}
	if len(settings) > len(pens) {
		s.notes = append(s.notes, fmt.Sprintf("Shows %d of %d cluster sizes; the table has all.", len(pens), len(settings)))
		settings = settings[:len(pens)]
	}
	var rates, latencies []float64
	invalid := 0
	for i, setting := range settings {
		s.legend.series = append(s.legend.series, markerEntry(human.Count(setting.Point.Nodes), pens[i]))
		for _, t := range setting.Trials {
			if rates = append(rates, t.Rate); t.LatencyMs == nil {
				invalid++
			} else {
				latencies = append(latencies, *t.LatencyMs)
			}
		}
	}
	if invalid > 0 {
		s.notes = append(s.notes, "Left out: "+human.Plural(invalid, "invalid trial")+".")
	}
	objectiveLine := dashed(draw.LineStyle{Color: ink, Width: 1.5})
	s.legend.keys = []entry{
		{"did not hold", saturatedKey.sample},
		lineEntry("objective", objectiveLine),
		{"capacity", func(c draw.Canvas, at vg.Point) {
			intervalBar(c, keyPen, at.X-sampleWidth/2, at.X+sampleWidth/2, at.Y, false)
		}},
	}
	s.chart = func(c draw.Canvas) {
		x := scaleFor(rates, 1.1, 8, human.Exact)
		y := scaleFor(append(slices.Clone(latencies), a.Objective.Limit), 1.1, 8, human.ExactLatency)
		// The bars have a strip of their own above the axes.
		const row vg.Length = 14
		inside := panel{xLabel: rateLabel(x), yLabel: "Latency, " + a.Objective.Metric.Label, xTicks: x.placedTicks(), y: y}.
			draw(draw.Crop(c, 0, 0, 0, -row*vg.Length(len(settings))))
		inside.StrokeLines(objectiveLine, []vg.Point{inside.at(0, a.Objective.Limit), inside.at(1, a.Objective.Limit)})
		for i, setting := range settings {
			drawBounds(inside, pens[i], x, setting.Interval, c.Max.Y-row*vg.Length(i))
		}
		for i, setting := range settings {
			for _, t := range where(setting.Trials, func(t capacity.Trial) bool { return t.LatencyMs != nil }) {
				pens[i].mark(inside.Canvas, inside.at(x.place(t.Rate), *t.LatencyMs), markerRadius, t.Outcome != capacity.Held)
			}
		}
	}
	return s, len(latencies) > 0
}

func rateLabel(x scale) string {
	if x.log {
		return "Offered pods a second (log scale)"
	}
	return "Offered pods a second"
}

func drawBounds(inside area, p pen, x scale, found capacity.Interval, height vg.Length) {
	if found.Low == 0 {
		return
	}
	drop := func(rate float64) vg.Length {
		at := inside.X(x.place(rate))
		inside.StrokeLine2(draw.LineStyle{Color: p.color, Width: 0.75}, at, inside.Min.Y, at, height)
		return at
	}
	left := drop(found.Low)
	right := left + sampleWidth
	if found.High > 0 {
		right = drop(found.High)
	}
	intervalBar(inside.Canvas, p, left, right, height, found.High == 0)
}

func intervalBar(c draw.Canvas, p pen, left, right, height vg.Length, open bool) {
	const wing = 5
	end := []vg.Point{{X: right, Y: height - wing}, {X: right, Y: height + wing}}
	if open {
		end = []vg.Point{{X: right - wing, Y: height - wing}, {X: right, Y: height}, {X: right - wing, Y: height + wing}}
	}
	c.StrokeLines(p.line(), []vg.Point{{X: left, Y: height - wing}, {X: left, Y: height + wing}}, []vg.Point{{X: left, Y: height}, {X: right, Y: height}}, end)
}
