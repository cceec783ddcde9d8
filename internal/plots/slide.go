package plots

import (
	"bytes"
	"errors"
	"image/png"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A slide is 16:9, and 1920 by 1080 as a PNG.
const (
	slideWidth, slideHeight vg.Length = 960, 540
	pixelsPerInch                     = 144

	margin      vg.Length = 32
	legendWidth vg.Length = 150
	gutter      vg.Length = 22
)

// slide frames a chart with a title above, notes below and a legend to its right.
type slide struct {
	name, title, subtitle string
	notes                 []string
	legend                legend
	// chart may draw beside its canvas, low in the legend's column.
	chart func(draw.Canvas)
}

func (s slide) draw(c draw.Canvas) {
	fill(c, paper, 0, 0, slideWidth, slideHeight)
	const width = slideWidth - 2*margin
	titleType.writeWithin(c, margin, slideHeight-36, width, s.title)
	subtitleType.writeWithin(c, margin, slideHeight-66, width, s.subtitle)

	notes := noteType.wrap(strings.Join(s.notes, " "), width)
	bottom := 14 + vg.Length(len(notes))*noteType.leading()
	for i, line := range notes {
		noteType.write(c, margin, bottom-(vg.Length(i)+0.5)*noteType.leading(), text.XLeft, line)
	}
	body := draw.Crop(c, margin, -margin, bottom+10, -94)
	s.legend.draw(c, vg.Point{X: body.Max.X - legendWidth, Y: body.Max.Y})
	s.chart(draw.Crop(body, 0, -legendWidth-gutter, 0, 0))
}

func (s slide) render() (Figure, error) {
	svg, svgErr := s.svg()
	raster, pngErr := s.png()
	return Figure{Name: s.name, Title: s.title, Subtitle: s.subtitle, SVG: svg, PNG: raster}, errors.Join(svgErr, pngErr)
}

func (s slide) png() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(slideWidth, slideHeight), vgimg.UseDPI(pixelsPerInch))
	s.draw(draw.New(canvas))
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas.Image())
	return out.Bytes(), err
}
