package plots

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	drawnFont  = "font-family:Liberation Sans"
	viewerFont = drawnFont + ",Arial,Helvetica,sans-serif"
)

// sheet is an SVG canvas that remembers each text's place, in the order drawn.
type sheet struct {
	*vgsvg.Canvas
	widths []vg.Length
	boxes  []vg.Rectangle
	// upright is set while the label of a vertical axis is drawn.
	upright bool
	// shortened counts the texts that lost their middle.
	shortened int
}

func newSheet(width, height vg.Length, paint func(draw.Canvas)) *sheet {
	s := &sheet{Canvas: vgsvg.New(width, height)}
	paint(draw.New(s))
	return s
}

func (s *sheet) Rotate(angle float64) {
	s.upright = math.Abs(angle-math.Pi/2) < 0.01
	s.Canvas.Rotate(angle)
}

func (s *sheet) Pop() {
	s.upright = false
	s.Canvas.Pop()
}

func (s *sheet) FillString(face font.Face, at vg.Point, text string) {
	width, size := face.Width(text), face.Font.Size
	box := vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - 0.2*size}, Max: vg.Point{X: at.X + width, Y: at.Y + 0.75*size}}
	if s.upright {
		box = vg.Rectangle{Min: vg.Point{X: -box.Max.Y, Y: box.Min.X}, Max: vg.Point{X: -box.Min.Y, Y: box.Max.X}}
	}
	// Stars belong to markers, which may touch.
	if text != "*" && text != "" {
		s.boxes = append(s.boxes, box)
	}
	s.widths, s.shortened = append(s.widths, width), s.shortened+strings.Count(text, "…")
	s.Canvas.FillString(face, at, text)
}

// legible says that no text is clipped or touches another.
func (s *sheet) legible() bool {
	width, height := s.Size()
	for i, box := range s.boxes {
		clipped := box.Min.X < 0 || box.Min.Y < 0 || box.Max.X > width || box.Max.Y > height
		if clipped || slices.ContainsFunc(s.boxes[:i], func(other vg.Rectangle) bool { return overlap(box, other) }) {
			return false
		}
	}
	return true
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}

// svg pins each text to its width. The viewer picks the font, and a wider one
// would push the notes off the slide.
func (s *sheet) svg() ([]byte, error) {
	var drawn bytes.Buffer
	if _, err := s.WriteTo(&drawn); err != nil {
		return nil, err
	}
	parts := bytes.Split(bytes.ReplaceAll(drawn.Bytes(), []byte(`"`+drawnFont), []byte(`"`+viewerFont)), []byte("<text "))
	if len(parts)-1 != len(s.widths) {
		return nil, fmt.Errorf("the SVG holds %d texts, but %d were drawn", len(parts)-1, len(s.widths))
	}
	out := bytes.Clone(parts[0])
	for i, rest := range parts[1:] {
		out = fmt.Appendf(out, `<text textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s`, s.widths[i], rest)
	}
	return out, nil
}

func (s slide) svg() ([]byte, error) { return newSheet(slideWidth, slideHeight, s.draw).svg() }
