package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink   = rgb(0x1b1f24)
	muted = rgb(0x57606a)
	rule  = rgb(0x8c959f)
	faint = rgb(0xe1e4e8)
	paper = rgb(0xffffff)
	alarm = rgb(0xfbeee6)
)

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// pen tells one series from the others, by shape as well as by colour.
type pen struct {
	color color.Color
	// shape is a polygon around the origin, about 1 in radius.
	shape []vg.Point
}

// pens use Okabe and Ito's colour-blind-safe palette, with a wine red for its
// yellow, which a projector washes out.
var pens = []pen{
	{rgb(0x0072b2), polygon(24, 0, 1)},
	{rgb(0xd55e00), polygon(4, 45, 1.25)},
	{rgb(0x009e73), polygon(3, 90, 1.35)},
	{rgb(0xcc79a7), polygon(4, 0, 1.3)},
	{rgb(0xe69f00), polygon(3, 270, 1.35)},
	{rgb(0x56b4e9), polygon(5, 90, 1.15)},
	{rgb(0x222222), polygon(10, 90, 1.45, 0.7)},
	{rgb(0x882255), polygon(3, 0, 1.35)},
}

// keyPen draws the legend entries that hold for every series.
var keyPen = pen{muted, pens[0].shape}

// polygon takes its corners' radii in turn, so two radii make a star.
func polygon(corners int, degrees float64, radii ...float64) []vg.Point {
	points := make([]vg.Point, corners)
	for i := range points {
		sin, cos := math.Sincos((degrees/360 + float64(i)/float64(corners)) * 2 * math.Pi)
		radius := radii[i%len(radii)]
		points[i] = vg.Point{X: vg.Length(radius * cos), Y: vg.Length(radius * sin)}
	}
	return points
}

const markerRadius vg.Length = 5.5

func (p pen) line() draw.LineStyle { return draw.LineStyle{Color: p.color, Width: 2.5} }

// tint is the pen's colour, thinned for filling areas.
func (p pen) tint() color.Color {
	r, g, b, _ := p.color.RGBA()
	thinned := func(channel uint32) uint8 { return uint8((channel>>8 + 2*0xff) / 3) }
	return color.RGBA{R: thinned(r), G: thinned(g), B: thinned(b), A: 0xff}
}

func dashed(style draw.LineStyle) draw.LineStyle {
	style.Dashes = []vg.Length{7, 4}
	return style
}

// mark draws the pen's marker, hollow for a figure from a saturated cell.
func (p pen) mark(c draw.Canvas, at vg.Point, radius vg.Length, hollow bool) {
	var outline vg.Path
	outline.Move(at.Add(p.shape[0].Scale(radius)))
	for _, corner := range p.shape[1:] {
		outline.Line(at.Add(corner.Scale(radius)))
	}
	outline.Close()
	c.SetColor(p.color)
	if hollow {
		c.SetColor(paper)
	}
	c.Fill(outline)
	c.SetLineStyle(draw.LineStyle{Color: p.color, Width: radius / 3})
	c.Stroke(outline)
}

func whisker(c draw.Canvas, shade color.Color, x, low, high vg.Length) {
	const wing = 4
	c.StrokeLines(draw.LineStyle{Color: shade, Width: 1.5},
		[]vg.Point{{X: x, Y: low}, {X: x, Y: high}},
		[]vg.Point{{X: x - wing, Y: low}, {X: x + wing, Y: low}},
		[]vg.Point{{X: x - wing, Y: high}, {X: x + wing, Y: high}})
}

func fill(c draw.Canvas, shade color.Color, left, bottom, right, top vg.Length) {
	c.SetColor(shade)
	c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path())
}
