package plots

import (
	"slices"

	"github.com/podstorm/podstorm/internal/result"
)

// mostColumns is as many values as can be labelled along x.
const mostColumns = 11

// sweepChart shows a metric along one dimension, with a line per value of another.
type sweepChart struct {
	metric    metric
	x, across dimension
	lines     []line
	// hideSought leaves out the table under the axis.
	hideSought bool
}

// line has a dot for each value of the chart's x.
type line struct {
	label string
	pen   pen
	dots  []dot
}

type dot struct {
	reading
	measured bool
	// repeats counts the valid ones.
	repeats int
	// sought is 0 for a setting that did not run.
	sought int
}

// sweepSlide returns false if no setting in the view has the metric.
func sweepSlide(v view, m metric, x, across dimension) (slide, bool) {
	chart := newSweepChart(v, m, x, across)
	title := m.title + " by " + x.noun
	if !x.varies() {
		title = m.title + " at " + across.label(across.values[0]) + across.unit
	}
	return chart.slide(v, title, slices.Concat(thinned(x, chart.x), thinned(across, chart.across)))
}

func newSweepChart(v view, m metric, x, across dimension) sweepChart {
	chart := sweepChart{metric: m, x: x, across: across}
	chart.x.values, chart.across.values = thin(x.values, mostColumns), thin(across.values, len(pens))
	for i, value := range chart.across.values {
		chart.lines = append(chart.lines, line{across.label(value), pens[i], chart.dotsAt(value, v.settings)})
	}
	chart.lines = where(chart.lines, func(l line) bool { return slices.ContainsFunc(l.dots, func(d dot) bool { return d.measured }) })
	return chart
}

func (c sweepChart) slide(v view, title string, notes []string) (s slide, hasData bool) {
	return slide{
		name:     v.fileName(c.metric.slug + "-by-" + c.x.slug),
		title:    title,
		subtitle: v.subtitle(),
		notes:    slices.Concat(c.notes(), notes, v.leftOut()),
		legend:   c.legend(),
		chart:    c.draw,
		slight:   !c.x.varies() && !c.across.varies(),
	}, len(c.lines) > 0
}

func (c sweepChart) dotsAt(value int, settings []result.Setting) []dot {
	dots := make([]dot, len(c.x.values))
	for _, s := range settings {
		if i := slices.Index(c.x.values, c.x.of(s.Point)); i >= 0 && c.across.of(s.Point) == value {
			dots[i] = dot{repeats: len(s.Valid), sought: s.NodesSought}
			dots[i].reading, dots[i].measured = c.metric.read(s)
		}
	}
	return dots
}

func (c sweepChart) has(test func(dot) bool) bool {
	return slices.ContainsFunc(c.lines, func(l line) bool {
		return slices.ContainsFunc(l.dots, func(d dot) bool { return d.measured && test(d) })
	})
}

func isRepeated(d dot) bool  { return d.repeats > 1 }
func isSaturated(d dot) bool { return d.saturated }

func (c sweepChart) legend() legend {
	l := legend{heading: c.across.heading}
	for _, line := range c.lines {
		l.series = append(l.series, markerEntry(line.label, line.pen))
	}
	if c.has(isRepeated) {
		l.keys = append(l.keys, rangeKey)
	}
	if c.has(isSaturated) {
		l.keys = append(l.keys, saturatedKey)
	}
	if c.metric.ceiling > 0 {
		l.keys = append(l.keys, lineEntry("offered rate", ceilingLine))
	}
	return l
}
