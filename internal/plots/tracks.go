package plots

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
)

// track is one of a stack of panels that share a time axis.
type track struct {
	label string
	tick  func(float64) string
	// top is a value that the axis must reach.
	top    float64
	traces []trace
	// caption tells the panel from its like, in its upper or lower left corner.
	caption    string
	captionLow bool
}

type trace struct {
	style   draw.LineStyle
	samples []sample
}

// sample is a value at a time in seconds. A nil value is a gap.
type sample struct {
	time  float64
	value *float64
}

func (t track) scale() scale { return linearScale(t.top, 5, t.tick) }

func (t track) overflows() bool {
	return slices.ContainsFunc(t.traces, func(trace trace) bool { return t.scale().place(trace.highest()) > 1 })
}

func drawTracks(canvas draw.Canvas, tracks []track, done marks, end float64) {
	const timeAxis, between vg.Length = 46, 16
	height := (canvas.Size().Y - timeAxis + between) / vg.Length(len(tracks))
	for i, track := range tracks {
		room := canvas
		room.Max.Y -= vg.Length(i) * height
		axes := panel{yLabel: track.label, y: track.scale()}
		if i == len(tracks)-1 {
			axes.xLabel, axes.xTicks = "Seconds since the first measured arrival", timeTicks(end)
		} else {
			room.Min.Y = room.Max.Y - height + between
		}
		inside := axes.draw(room)
		if len(done.planned) > 0 {
			done.shade(inside.Canvas, end)
			grid(axes).Plot(inside.Canvas, nil)
			inside.StrokeLine2(axisLine, inside.Min.X, inside.Min.Y, inside.Max.X, inside.Min.Y)
		}
		if i == 0 {
			done.number(inside.Canvas, end)
			done.strips(inside.Canvas, end)
		}
		for _, trace := range track.traces {
			trace.draw(inside, end)
		}
		track.writeCaption(inside.Canvas)
	}
}

func (t track) writeCaption(c draw.Canvas) {
	y := c.Max.Y - 11
	if t.captionLow {
		y = c.Min.Y + 22
	}
	if t.caption != "" {
		valueType.writeWithin(c, c.Min.X+6, y, c.Size().X-12, t.caption)
	}
}

// timeTicks stays clear of the right edge, where a label would narrow the lowest panel alone.
func timeTicks(end float64) []plot.Tick {
	var ticks []plot.Tick
	for _, tick := range linearScale(end, 11, human.Exact).ticks {
		if tick.Value /= end; tick.Value <= 0.96 {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func (t trace) highest() float64 {
	highest := 0.0
	for _, s := range t.samples {
		if s.value != nil {
			highest = max(highest, *s.value)
		}
	}
	return highest
}

func (t trace) draw(inside area, end float64) {
	var path strokes
	for _, s := range t.samples {
		if s.value == nil {
			path.lift()
		} else {
			path.lineTo(inside.at(s.time/end, *s.value))
		}
	}
	inside.StrokeLines(t.style, inside.ClipLinesY(path.parts...)...)
}
