package plots

import (
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend names the series, then explains the marks that they share.
type legend struct {
	heading      string
	series, keys []entry
}

type entry struct {
	label  string
	sample func(c draw.Canvas, at vg.Point)
}

const sampleWidth vg.Length = 30

func (l legend) draw(c draw.Canvas, topLeft vg.Point) {
	x, y := topLeft.X, topLeft.Y-10
	step := vg.Length(25)
	if len(l.series)+len(l.keys) > 7 {
		step = 21
	}
	if l.heading != "" {
		headingType.writeWithin(c, x, y, legendWidth, l.heading)
		y -= step
	}
	list := func(entries []entry, style typeface) {
		for _, e := range entries {
			e.sample(c, vg.Point{X: x + sampleWidth/2, Y: y})
			// A label of several facts has a row for each, so that none is cut off.
			for _, row := range strings.SplitAfter(e.label, ", ") {
				style.writeWithin(c, x+sampleWidth+8, y, legendWidth-sampleWidth-8, row)
				y -= style.leading()
			}
			y -= step - style.leading()
		}
		y -= 6
	}
	list(l.series, tickType)
	list(l.keys, smallType)
}

func lineEntry(label string, style draw.LineStyle) entry {
	return entry{label, func(c draw.Canvas, at vg.Point) {
		c.StrokeLine2(style, at.X-sampleWidth/2, at.Y, at.X+sampleWidth/2, at.Y)
	}}
}

func markerEntry(label string, p pen) entry {
	return entry{label, func(c draw.Canvas, at vg.Point) {
		lineEntry(label, p.line()).sample(c, at)
		p.mark(c, at, markerRadius, false)
	}}
}

var (
	saturatedKey = entry{"saturated", func(c draw.Canvas, at vg.Point) { keyPen.mark(c, at, markerRadius, true) }}
	rangeKey     = entry{"range of repeats", func(c draw.Canvas, at vg.Point) { whisker(c, muted, at.X, at.Y-7, at.Y+7) }}
)

// flow places the heading, series and keys in rows, as offsets from the top left.
func (l legend) flow(width vg.Length) (places []vg.Point, height vg.Length) {
	const row, gap vg.Length = 24, 14
	at := vg.Point{Y: -row / 2}
	if l.heading != "" {
		at.X = headingType.width(l.heading) + gap
	}
	for _, e := range slices.Concat(l.series, l.keys) {
		needed := sampleWidth + 6 + tickType.width(e.label)
		if at.X > 0 && at.X+needed > width {
			at = vg.Point{Y: at.Y - row}
		}
		places = append(places, at)
		at.X += needed + gap
	}
	return places, row/2 - at.Y
}

// drawAt draws the legend in the places from flow.
func (l legend) drawAt(c draw.Canvas, topLeft vg.Point, places []vg.Point) {
	if l.heading != "" {
		headingType.write(c, topLeft.X, topLeft.Y-12, text.XLeft, l.heading)
	}
	for i, e := range slices.Concat(l.series, l.keys) {
		at := topLeft.Add(places[i])
		e.sample(c, vg.Point{X: at.X + sampleWidth/2, Y: at.Y})
		tickType.writeWithin(c, at.X+sampleWidth+6, at.Y, c.Max.X-at.X-sampleWidth-6, e.label)
	}
}
