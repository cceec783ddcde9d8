package plots

import (
	"image/color"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
)

// typeface is a size, weight and colour of the one sans-serif font.
type typeface struct {
	size  vg.Length
	color color.Color
	bold  bool
}

var (
	titleType    = typeface{size: 28, color: ink, bold: true}
	subtitleType = typeface{size: 17, color: muted}
	labelType    = typeface{size: 17, color: ink}
	tickType     = typeface{size: 16, color: ink}
	headingType  = typeface{size: 16, color: ink, bold: true}
	valueType    = typeface{size: 15, color: ink, bold: true}
	smallType    = typeface{size: 14, color: muted}
	noteType     = typeface{size: 13, color: muted}
)

func starType(p pen) typeface { return typeface{size: 22, color: p.color, bold: true} }

func (t typeface) font() font.Font {
	f := font.Font{Typeface: "Liberation", Variant: "Sans", Size: t.size}
	if t.bold {
		f.Weight = xfont.WeightBold
	}
	return f
}

func (t typeface) face() font.Face { return font.DefaultCache.Lookup(t.font(), t.size) }

func (t typeface) style(x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: t.color, Font: t.font(), XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler}
}

func (t typeface) width(s string) vg.Length {
	face := t.face()
	return face.Width(s)
}

func (t typeface) leading() vg.Length { return t.size * 1.25 }

// write draws one line, with the middle of its digits at y.
func (t typeface) write(c draw.Canvas, x, y vg.Length, align text.XAlignment, s string) {
	c.SetColor(t.color)
	c.FillString(t.face(), vg.Point{X: x + vg.Length(align)*t.width(s), Y: y - 0.35*t.size}, s)
}

// writeWithin shrinks a line by up to a quarter to fit width, then shortens it.
func (t typeface) writeWithin(c draw.Canvas, x, y, width vg.Length, s string) {
	t.size *= max(0.75, min(1, (width-1)/t.width(s)))
	t.write(c, x, y, text.XLeft, t.shorten(s, width))
}

// shorten cuts the middle out of s, since long names tend to differ at their ends.
func (t typeface) shorten(s string, width vg.Length) string {
	runes := []rune(s)
	for keep := min(len(runes)/2, int(width/t.size*2)); keep > 0 && t.width(s) > width; keep-- {
		s = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return s
}

func (t typeface) wrap(s string, width vg.Length) []string {
	return human.Wrap(s, func(line string) bool { return t.width(line) <= width })
}
