package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const mostBars = 12

// stageOrder gives each stage its pen, and its place in a bar.
var stageOrder = [...]result.Series{result.Transport, result.Creation, result.Queue, result.Cycle, result.Bind}

// stageBar has a setting's mean milliseconds in each stage, or 0 where it is unknown.
type stageBar struct {
	result.Setting
	means [len(stageOrder)]float64
	// reported says that the scheduler measured them itself, and partial that some pods lack a stamp.
	reported, partial bool
}

func stageBarOf(s result.Setting) stageBar {
	bar := stageBar{Setting: s, reported: !slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return c.Reported == nil })}
	if bar.reported {
		for _, cell := range s.Valid {
			bar.means[slices.Index(stageOrder[:], result.Cycle)] += cell.Reported.CycleMs / float64(len(s.Valid))
			bar.means[slices.Index(stageOrder[:], result.Bind)] += cell.Reported.BindMs / float64(len(s.Valid))
		}
		return bar
	}
	for i, name := range stageOrder {
		j := slices.IndexFunc(s.Stages, func(stage result.Stage) bool { return stage.Name == name })
		if j >= 0 {
			bar.means[i] = s.Stages[j].MeanMs
		}
		bar.partial = bar.partial || j < 0 || s.Stages[j].Coverage < 0.99
	}
	return bar
}

func (b stageBar) total() (sum float64) {
	for _, mean := range b.means {
		sum += mean
	}
	return sum
}

func (b stageBar) overloaded() bool { return b.Saturated && b.Rate != sweep.Max }

type stageBars []stageBar

func stagesSlide(v view) (slide, bool) {
	all := len(v.measured())
	if all > mostBars {
		v = v.largest()
	}
	var bars stageBars
	for _, s := range thin(v.measured(), mostBars) {
		if bar := stageBarOf(s); bar.total() > 0 {
			bars = append(bars, bar)
		}
	}
	s := slide{name: v.fileName("stages"), title: "Where a pod's time goes", subtitle: v.subtitle(), legend: legend{heading: "Stage, in order"}, chart: bars.draw}
	if bars.has(func(b stageBar) bool { return b.reported }) {
		s.title = "Cycle and bind only, without the wait in the queue"
	}
	for i, name := range stageOrder {
		if bars.has(func(b stageBar) bool { return b.means[i] > 0 }) {
			s.legend.series = append(s.legend.series, segmentEntry(string(name), pens[i]))
		}
	}
	s.inlineHeight = min(usualHeight, max(26+44*vg.Length(len(bars)), 25*vg.Length(1+len(s.legend.series))))
	if s.notes = append(bars.notes(), v.leftOut()...); len(bars) < all {
		s.notes = append(s.notes, fmt.Sprintf("Shows %d of %d settings; report show -o json has all.", len(bars), all))
	}
	return s, len(bars) > 0
}

func (bars stageBars) has(test func(stageBar) bool) bool { return slices.ContainsFunc(bars, test) }

func (bars stageBars) notes() []string {
	notes := []string{"Each bar divides the sum of the stages' means, which stands at its right."}
	note := func(applies func(stageBar) bool, text string) {
		if bars.has(applies) {
			notes = append(notes, text)
		}
	}
	note(func(b stageBar) bool { return b.reported }, "Cycle and bind are the scheduler's own means, failed attempts included. Pods may wait far longer before them, so the sum is not the latency.")
	note(func(b stageBar) bool { return b.partial }, "Some stages were not stamped on every pod, so the sum is not the latency.")
	note(func(b stageBar) bool { return !b.reported && b.Rate == sweep.Max }, "At rate max this shows where the backlog waits, not the latency to expect.")
	note(stageBar.overloaded, "* "+saturatedNote)
	return notes
}

func (bars stageBars) draw(c draw.Canvas) {
	inside := draw.Crop(c, 122, -72, 0, -26)
	smallType.write(c, inside.Min.X-8, c.Max.Y-10, text.XRight, "nodes, to score")
	smallType.write(c, c.Max.X, c.Max.Y-10, text.XRight, "sum")
	step := min(64, inside.Size().Y/vg.Length(len(bars)))
	for row, b := range bars {
		y, sum := inside.Max.Y-(vg.Length(row)+0.5)*step, human.Latency(b.total())
		if b.overloaded() {
			sum += "*"
		}
		tickType.write(c, inside.Min.X-8, y, text.XRight, human.Count(b.Nodes)+", "+human.Percentage(b.Percentage))
		valueType.write(c, c.Max.X, y, text.XRight, sum)
		left := inside.Min.X
		for i, mean := range b.means {
			width := inside.Size().X * vg.Length(mean/b.total())
			if mean > 0 {
				drawSegment(c, pens[i], human.Latency(mean), vg.Point{X: left, Y: y}, max(0.5, width-1.5), 0.8*step)
			}
			left += width
		}
	}
}

func segmentEntry(label string, p pen) entry {
	return entry{label, func(c draw.Canvas, at vg.Point) {
		fill(c, p.tint(), at.X-sampleWidth/2, at.Y-9, at.X+sampleWidth/2, at.Y+9)
		p.mark(c, at, 4, false)
	}}
}

// drawSegment adds the pen's marker and its figure as far as they fit.
func drawSegment(c draw.Canvas, p pen, label string, left vg.Point, width, height vg.Length) {
	const markerRoom = 16
	style := typeface{size: 14, color: ink}
	fill(c, p.tint(), left.X, left.Y-height/2, left.X+width, left.Y+height/2)
	if width > 11 {
		p.mark(c, vg.Point{X: left.X + min(width, markerRoom)/2, Y: left.Y}, 4, false)
	}
	if width > markerRoom+style.width(label)+2 {
		style.write(c, left.X+markerRoom, left.Y, text.XLeft, label)
	}
}
