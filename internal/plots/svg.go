package plots

import (
	"bytes"
	"fmt"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas remembers the width of each text, in the order drawn.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

// svg pins each text to its width. The viewer picks the font, and a wider one
// would push the notes off the slide.
func (s slide) svg() ([]byte, error) {
	canvas := &svgCanvas{Canvas: vgsvg.New(slideWidth, slideHeight)}
	s.draw(draw.New(canvas))
	var drawn bytes.Buffer
	if _, err := canvas.WriteTo(&drawn); err != nil {
		return nil, err
	}
	const family = `"font-family:Liberation Sans`
	parts := bytes.Split(bytes.ReplaceAll(drawn.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")), []byte("<text "))
	if len(parts)-1 != len(canvas.widths) {
		return nil, fmt.Errorf("the SVG holds %d texts, but %d were drawn", len(parts)-1, len(canvas.widths))
	}
	out := bytes.Clone(parts[0])
	for i, rest := range parts[1:] {
		out = fmt.Appendf(out, `<text textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s`, canvas.widths[i], rest)
	}
	return out, nil
}
