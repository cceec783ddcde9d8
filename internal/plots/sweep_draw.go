package plots

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

var ceilingLine = dashed(draw.LineStyle{Color: muted, Width: 1.5})

func (c sweepChart) draw(canvas draw.Canvas) {
	places, caption := c.x.places()
	slot := (canvas.Size().X - axisWidth) / vg.Length(len(places))
	strip := c.stripType().leading()*vg.Length(len(c.lines)) + 12
	if narrow(canvas) {
		strip += smallType.leading()
	}
	if c.hideSought {
		strip = 0
	}
	axes := panel{xLabel: caption, xTicks: c.xTicks(places, slot), yLabel: c.metric.axis, y: c.scale()}
	inside := axes.draw(draw.Crop(canvas, 0, 0, strip, 0))

	if c.x.hasDefault() && c.x.varies() {
		divide := inside.X((places[0] + places[1]) / 2)
		inside.StrokeLine2(draw.LineStyle{Color: rule, Width: 1, Dashes: []vg.Length{2, 4}}, divide, inside.Min.Y, divide, inside.Max.Y)
	}
	if c.metric.ceiling > 0 {
		inside.StrokeLines(ceilingLine, []vg.Point{inside.at(0, c.metric.ceiling), inside.at(1, c.metric.ceiling)})
	}
	// Lines and bars go first, so that none hides a marker.
	step := c.step(slot)
	for i, l := range c.lines {
		if xs := c.columns(inside, places, i, step); c.joined() {
			c.drawLine(inside, l, xs)
		} else {
			drawBars(inside, l, xs, 0.85*step)
		}
	}
	for i, l := range c.lines {
		c.drawDots(inside, l, c.columns(inside, places, i, step), step)
	}
	if !c.hideSought {
		c.drawSought(canvas, inside, places, canvas.Min.Y+strip-8)
	}
}

// joined is false if the dots stand alone, which leaves room for bars and labels.
func (c sweepChart) joined() bool { return c.x.quantities() > 1 }

// step is how far each line's dots are shifted from the last one's, so that equal figures stay visible.
func (c sweepChart) step(slot vg.Length) vg.Length {
	if c.joined() {
		return min(9, 0.5*slot/vg.Length(len(c.lines)))
	}
	return min(150, 0.85*slot/vg.Length(len(c.lines)))
}

func (c sweepChart) columns(inside area, places []float64, line int, step vg.Length) []vg.Length {
	xs := make([]vg.Length, len(places))
	for i, place := range places {
		xs[i] = inside.X(place) + step*(vg.Length(line)-vg.Length(len(c.lines)-1)/2)
	}
	return xs
}

func (c sweepChart) scale() scale {
	var values []float64
	if c.metric.ceiling > 0 {
		values = append(values, c.metric.ceiling)
	}
	for _, l := range c.lines {
		for _, d := range where(l.dots, func(d dot) bool { return d.measured }) {
			values = append(values, d.value, d.spread.Low, d.spread.High)
		}
	}
	headroom := 1.03
	if !c.joined() {
		headroom = 1.12
	}
	return scaleFor(values, headroom, 7, c.metric.tick)
}

func (c sweepChart) xTicks(places []float64, slot vg.Length) []plot.Tick {
	ticks := make([]plot.Tick, len(places))
	for i, value := range c.x.values {
		lines := strings.Split(strings.NewReplacer(" (", "\n(", ", ", ",\n").Replace(c.x.label(value)), "\n")
		for j := range lines {
			lines[j] = tickType.shorten(lines[j], slot-4)
		}
		ticks[i] = plot.Tick{Value: places[i], Label: strings.Join(lines, "\n")}
	}
	return ticks
}

// drawLine joins neighbouring dots, and leaves a gap where a figure is missing or never came.
func (c sweepChart) drawLine(inside area, l line, xs []vg.Length) {
	var path strokes
	for i, d := range l.dots {
		if !d.measured || d.value == result.Never || c.x.apart(c.x.values[i]) {
			path.lift()
			continue
		}
		path.lineTo(vg.Point{X: xs[i], Y: inside.at(0, d.value).Y})
	}
	inside.StrokeLines(l.pen.line(), path.parts...)
}

// drawBars draws nothing on a log scale, where a bar's length would mean nothing.
func drawBars(inside area, l line, xs []vg.Length, width vg.Length) {
	for i, d := range l.dots {
		if d.measured && d.value != result.Never && !inside.scale.log {
			fill(inside.Canvas, l.pen.tint(), xs[i]-width/2, inside.Min.Y, xs[i]+width/2, inside.at(0, d.value).Y)
		}
	}
}

func (c sweepChart) drawDots(inside area, l line, xs []vg.Length, step vg.Length) {
	radius := markerRadius
	if len(c.lines) > 5 && c.joined() {
		radius = 4.5
	}
	for i, d := range l.dots {
		if !d.measured {
			continue
		}
		at, top := vg.Point{X: xs[i], Y: inside.at(0, d.value).Y}, inside.at(0, max(d.value, d.spread.High)).Y
		if d.repeats > 1 {
			whisker(inside.Canvas, l.pen.color, at.X, inside.at(0, d.spread.Low).Y, top)
		}
		l.pen.mark(inside.Canvas, at, radius, d.saturated)
		if d.starred {
			starType(l.pen).write(inside.Canvas, at.X+6, at.Y+2, text.XLeft, "*")
		}
		// All dots get their figure or none does, so the widest figure decides.
		if !c.joined() && d.spread.High != result.Never && step > valueType.width("0.00 ms ") {
			valueType.write(inside.Canvas, at.X, top+17, text.XCenter, c.metric.label(d.value))
		}
	}
}

func (c sweepChart) stripType() typeface {
	if len(c.lines) > 5 {
		return typeface{size: 11.5, color: muted}
	}
	return smallType
}

// drawSought tabulates, under the axis, the nodes that each dot's setting seeks.
func (c sweepChart) drawSought(canvas draw.Canvas, inside area, places []float64, top vg.Length) {
	style := c.stripType()
	canvas.StrokeLine2(draw.LineStyle{Color: faint, Width: 1}, canvas.Min.X, top, canvas.Max.X+gutter+legendWidth, top)
	y := top - 4 - style.leading()/2
	const heading = "Nodes sought per pod"
	if narrow(canvas) {
		smallType.write(canvas, canvas.Min.X, y, text.XLeft, heading)
		y -= smallType.leading()
	} else {
		smallType.writeWithin(canvas, canvas.Max.X+gutter, y, legendWidth, heading)
	}
	for _, l := range c.lines {
		l.pen.mark(canvas, vg.Point{X: canvas.Min.X + 8, Y: y}, 4, false)
		style.writeWithin(canvas, canvas.Min.X+22, y, axisWidth-8, l.label+c.across.unit)
		for i, d := range l.dots {
			if d.sought > 0 {
				style.write(canvas, inside.X(places[i]), y, text.XCenter, human.Count(d.sought))
			}
		}
		y -= style.leading()
	}
}
