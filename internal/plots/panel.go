package plots

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// axisWidth is the room for the y axis. It is fixed so that stacked panels line up.
const axisWidth vg.Length = 96

var axisLine = draw.LineStyle{Color: rule, Width: 1.25}

// panel is a pair of axes and a grid. Both axes run from 0 to 1.
type panel struct {
	xLabel, yLabel string
	xTicks         []plot.Tick
	y              scale
}

// area is the inside of a drawn panel.
type area struct {
	draw.Canvas
	scale scale
}

func (a area) at(x, value float64) vg.Point {
	return vg.Point{X: a.X(x), Y: a.Y(a.scale.place(value))}
}

func (p panel) draw(c draw.Canvas) area {
	axes := plot.New()
	axes.BackgroundColor = nil
	styleAxis(&axes.X, p.xLabel, p.xTicks)
	styleAxis(&axes.Y, p.yLabel, p.y.placedTicks())
	if p.y.log {
		axes.Y.Label.Text += " (log scale)"
	}
	axes.Y.Width, axes.Y.Tick.Length, axes.Y.Padding = 0, 0, 4
	axes.Y.Label.Padding = max(0, axes.Y.Label.Padding+c.Min.X+axisWidth-axes.DataCanvas(c).Min.X)
	axes.Add(grid(p))
	axes.Draw(c)
	return area{axes.DataCanvas(c), p.y}
}

func styleAxis(axis *plot.Axis, label string, ticks []plot.Tick) {
	axis.Min, axis.Max, axis.Padding = 0, 1, 0
	axis.LineStyle = axisLine
	axis.Label.Text, axis.Label.Padding = label, 6
	axis.Label.TextStyle = labelType.style(text.XCenter, text.YBottom)
	axis.Tick.Marker = plot.ConstantTicks(ticks)
	// The library's tick marks touch their labels: unseen, they make room for the grid's shorter ones.
	axis.Tick.Color, axis.Tick.Length = paper, 9
	axis.Tick.Label = tickType.style(axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
}

// grid marks a panel's ticks and shades its band for "never".
type grid panel

func (g grid) Plot(c draw.Canvas, _ *plot.Plot) {
	if g.y.never {
		fill(c, alarm, c.Min.X, c.Y(neverBand), c.Max.X, c.Max.Y)
	}
	for _, tick := range g.xTicks {
		c.StrokeLine2(axisLine, c.X(tick.Value), c.Min.Y, c.X(tick.Value), c.Min.Y-5)
	}
	for _, tick := range g.y.ticks {
		if place := g.y.place(tick.Value); place > 0 {
			c.StrokeLine2(draw.LineStyle{Color: faint, Width: 1}, c.Min.X, c.Y(place), c.Max.X, c.Y(place))
		}
	}
}

// strokes is a line that can have gaps.
type strokes struct {
	parts [][]vg.Point
	down  bool
}

func (s *strokes) lineTo(point vg.Point) {
	if !s.down {
		s.parts, s.down = append(s.parts, nil), true
	}
	s.parts[len(s.parts)-1] = append(s.parts[len(s.parts)-1], point)
}

func (s *strokes) lift() { s.down = false }
