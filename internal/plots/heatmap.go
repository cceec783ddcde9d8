package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/result"
)

// heatMap is a sweep chart with a row of tiles for each line, and the figure written on each tile.
type heatMap struct {
	sweepChart
	low, high float64
}

func heatMapSlide(v view, m metric, x, across dimension) (slide, bool) {
	h := heatMap{sweepChart: newSweepChart(v, m, x, across), low: math.Inf(1)}
	for _, l := range h.lines {
		for _, d := range where(l.dots, func(d dot) bool { return d.measured && d.value > 0 && d.value != result.Never }) {
			h.low, h.high = min(h.low, d.value), max(h.high, d.value)
		}
	}
	s, hasData := h.slide(v, m.title+" by size and percentage", slices.Concat(thinned(x, h.x), thinned(across, h.across)))
	s.name, s.legend, s.chart = v.fileName(m.slug+"-heat-map"), h.legend(), h.draw
	return s, hasData
}

// log is for figures so far apart that all but the highest would look alike.
func (h heatMap) log() bool { return h.high > 20*h.low }

// strength runs from 0 to 1. It starts at a value of zero, so that noise does not look like a pattern.
func (h heatMap) strength(value float64) float64 {
	switch {
	case value <= 0:
		return 0
	case h.log():
		return math.Log(value/h.low) / math.Log(h.high/h.low)
	}
	return value / h.high
}

// heat has one hue, so it reads by lightness alone.
func heat(strength float64) color.Color {
	mix := func(from, to float64) uint8 { return uint8(from + (to-from)*strength) }
	return color.RGBA{R: mix(0xea, 0x08), G: mix(0xf3, 0x45), B: mix(0xfb, 0x85), A: 0xff}
}

func (h heatMap) legend() legend {
	l := legend{heading: h.metric.axis}
	if h.high == 0 {
		return l
	}
	steps := []float64{h.high, h.high / 2, 0}
	if h.log() {
		steps = []float64{h.high, math.Sqrt(h.high * h.low), h.low}
		l.keys = []entry{{"log scale", func(draw.Canvas, vg.Point) {}}}
	}
	for _, value := range steps {
		l.series = append(l.series, shadeEntry(h.metric.label(value), heat(h.strength(value))))
	}
	return l
}

func (h heatMap) draw(c draw.Canvas) {
	tiles := draw.Crop(c, 68, 0, 50, -24)
	width, height := tiles.Size().X/vg.Length(len(h.x.values)), tiles.Size().Y/vg.Length(len(h.lines))
	labelType.write(c, c.Min.X, c.Max.Y-10, text.XLeft, "Nodes")
	labelType.write(c, tiles.Center().X, c.Min.Y+10, text.XCenter, h.x.caption)
	for i, value := range h.x.values {
		tickType.write(c, tiles.Min.X+(vg.Length(i)+0.5)*width, tiles.Min.Y-14, text.XCenter, h.x.label(value))
	}
	for row, l := range h.lines {
		y := tiles.Min.Y + (vg.Length(row)+0.5)*height
		tickType.write(c, tiles.Min.X-8, y, text.XRight, l.label)
		for i, d := range l.dots {
			h.drawTile(c, d, vg.Point{X: tiles.Min.X + (vg.Length(i)+0.5)*width, Y: y}, width-3, height-3)
		}
	}
}

func (h heatMap) drawTile(c draw.Canvas, d dot, at vg.Point, width, height vg.Length) {
	if !d.measured {
		smallType.write(c, at.X, at.Y, text.XCenter, "no data")
		return
	}
	shade, style, label := alarm, valueType, h.metric.label(d.value)
	if d.value != result.Never {
		if shade = heat(h.strength(d.value)); h.strength(d.value) > 0.6 {
			style.color = paper
		}
	}
	fill(c, shade, at.X-width/2, at.Y-height/2, at.X+width/2, at.Y+height/2)
	if d.starred {
		label += "*"
	}
	style.size = max(12, min(18, width/4.6, height/2))
	if d.saturated {
		at.Y += 6
		typeface{size: 12, color: style.color}.write(c, at.X, at.Y-0.5*style.size-6, text.XCenter, "saturated")
	}
	style.write(c, at.X, at.Y, text.XCenter, label)
}
