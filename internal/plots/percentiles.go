package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// The x axis counts nines: 90% is at 1, 99% at 2. It starts at the median.
const atMedian = math.Ln2 / math.Ln10

func percentileAt(nines float64) float64 { return 100 * (1 - math.Pow(10, -nines)) }

type curve struct {
	pen     pen
	setting result.Setting
}

// end is midway through the slowest pod's share. Where that share starts, as
// at p99.9 of 1,000 pods, the percentile is still the second slowest.
func (c curve) end() float64 { return math.Log10(2 * float64(c.setting.LatencyMs.Samples)) }

func (c curve) at(x float64) float64 { return c.setting.PercentileMs(percentileAt(x)) }

// percentileSlide has a curve per value of across, which must be all that varies in the view.
func percentileSlide(v view, across dimension) (slide, bool) {
	shown := across
	shown.values = thin(across.values, len(pens))
	s := slide{
		name: v.fileName("latency-by-percentile"), title: "Scheduling latency by percentile", subtitle: v.subtitle(),
		legend: legend{heading: across.heading},
		notes:  []string{"A curve holds the pods of all repeats and ends at the slowest, so its last stretch rests on few samples."},
	}
	var curves []curve
	for _, setting := range v.settings {
		if i := slices.Index(shown.values, across.of(setting.Point)); i >= 0 && setting.LatencyMs != nil {
			curves = append(curves, curve{pens[i], setting})
			s.legend.series = append(s.legend.series, markerEntry(across.label(shown.values[i])+" ("+human.Count(setting.NodesSought)+")", pens[i]))
		}
	}
	s.notes = append(s.notes, "In brackets: nodes sought per pod.")
	if slices.ContainsFunc(curves, func(c curve) bool { return c.setting.Saturated }) {
		s.legend.keys, s.notes = []entry{saturatedKey}, append(s.notes, saturatedNote)
	}
	if slices.ContainsFunc(curves, func(c curve) bool { return c.setting.LatencyMs.NeverBound > 0 }) {
		s.notes = append(s.notes, neverNote)
	}
	s.notes = slices.Concat(s.notes, thinned(across, shown), v.leftOut())
	s.chart = func(c draw.Canvas) { drawCurves(c, curves) }
	return s, len(curves) > 0
}

func drawCurves(canvas draw.Canvas, curves []curve) {
	width := 1.0
	var values []float64
	for _, c := range curves {
		width = max(width, c.end())
		for _, x := range steps(atMedian, c.end()) {
			values = append(values, c.at(x))
		}
	}
	// Some room on each side keeps the markers off the frame.
	place := func(x float64) float64 { return 0.03 + 0.94*(x-atMedian)/(width-atMedian) }
	marks := []float64{atMedian}
	for x := 1.0; x <= width+1e-9; x++ {
		marks = append(marks, x)
	}
	axes := panel{xLabel: "Percentile", yLabel: "Latency", y: scaleFor(values, 1.03, 8, human.ExactLatency)}
	for _, x := range marks {
		axes.xTicks = append(axes.xTicks, plot.Tick{Value: place(x), Label: "p" + human.Exact(percentileAt(x))})
	}
	inside := axes.draw(canvas)
	for _, c := range curves {
		c.drawLine(inside, steps(atMedian, c.end()), place)
	}
	for _, c := range curves {
		for _, x := range append(where(marks, func(x float64) bool { return x < c.end() }), max(marks[0], c.end())) {
			c.pen.mark(inside.Canvas, inside.at(place(x), c.at(x)), markerRadius, c.setting.Saturated)
		}
	}
}

func (c curve) drawLine(inside area, xs []float64, place func(float64) float64) {
	var bound, never strokes
	for _, x := range xs {
		if value := c.at(x); value == result.Never {
			never.lineTo(inside.at(place(x), value))
		} else {
			bound.lineTo(inside.at(place(x), value))
		}
	}
	inside.StrokeLines(c.pen.line(), append(bound.parts, never.parts...)...)
	if bound.down && never.down {
		// Without the riser, the curve would seem to end at its last bound pod.
		riser := dashed(draw.LineStyle{Color: c.pen.color, Width: 1.5})
		inside.StrokeLines(riser, []vg.Point{bound.parts[0][len(bound.parts[0])-1], never.parts[0][0]})
	}
}

// steps samples from one value to another, and returns at least the first.
func steps(from, to float64) []float64 {
	const step = 0.02
	var xs []float64
	for x := from; x < to; x += step {
		xs = append(xs, x)
	}
	return append(xs, max(from, to))
}
