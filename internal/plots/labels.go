package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// labeller writes beside points. It leaves out a label that has no free place, or that could be taken for another point's.
type labeller struct {
	area   vg.Rectangle
	points []label
	// lines are kept clear of, where there is a choice.
	lines [][]vg.Point
}

type label struct {
	text string
	box  vg.Rectangle
}

func (l label) centre() vg.Point { return l.box.Min.Add(l.box.Max).Scale(0.5) }

func boxAround(centre vg.Point, width, height vg.Length) vg.Rectangle {
	half := vg.Point{X: width / 2, Y: height / 2}
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

// gap is 0 for boxes that touch or overlap.
func gap(a, b vg.Rectangle) float64 {
	return math.Hypot(float64(max(0, a.Min.X-b.Max.X, b.Min.X-a.Max.X)), float64(max(0, a.Min.Y-b.Max.Y, b.Min.Y-a.Max.Y)))
}

func (l *labeller) add(point vg.Point, text string) {
	l.points = append(l.points, label{text, boxAround(point, 2*markerRadius, 2*markerRadius)})
}

func (l *labeller) write(c draw.Canvas) {
	for _, placed := range l.place() {
		smallType.write(c, placed.centre().X, placed.centre().Y, text.XCenter, placed.text)
	}
}

func (l *labeller) place() (placed []label) {
	for _, point := range l.points {
		width, height := smallType.width(point.text)+2, smallType.size
		dx, dy := width/2+markerRadius+2, height/2+markerRadius+1
		var free []vg.Rectangle
		for _, offset := range []vg.Point{{X: dx, Y: -dy}, {X: -dx, Y: dy}, {X: dx, Y: dy}, {X: -dx, Y: -dy}, {X: dx}, {X: -dx}, {Y: dy + 2}, {Y: -dy - 2}} {
			if box := boxAround(point.centre().Add(offset), width, height); l.suits(point, box, placed) {
				free = append(free, box)
			}
		}
		if len(free) > 0 {
			placed = append(placed, label{point.text, free[max(0, slices.IndexFunc(free, l.clearOfLines))]})
		}
	}
	return placed
}

func (l *labeller) suits(point label, box vg.Rectangle, placed []label) bool {
	const plainlyFarther = 4
	touches := func(other label) bool { return gap(box, other.box) == 0 }
	rivals := func(other label) bool {
		return touches(other) || other.text != point.text && gap(box, other.box) < gap(box, point.box)+plainlyFarther
	}
	return box.Min.X >= l.area.Min.X && box.Max.X <= l.area.Max.X && box.Min.Y >= l.area.Min.Y &&
		!slices.ContainsFunc(placed, touches) && !slices.ContainsFunc(l.points, rivals)
}

func (l *labeller) clearOfLines(box vg.Rectangle) bool {
	within := draw.Canvas{Rectangle: box}
	return len(within.ClipLinesXY(l.lines...)) == 0
}
