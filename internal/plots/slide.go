package plots

import (
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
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
	// caveats hold for the whole run, so a page says them once and not under each figure.
	caveats []string
	legend  legend
	slight  bool
	// inlineHeight, unless 0, is all that the chart needs on a page.
	inlineHeight vg.Length
	// chart may draw beside its canvas, low in the legend's column, unless that is narrow.
	chart func(draw.Canvas)
}

func (s slide) draw(c draw.Canvas) {
	fill(c, paper, 0, 0, slideWidth, slideHeight)
	const width = slideWidth - 2*margin
	titleType.writeWithin(c, margin, slideHeight-36, width, s.title)
	subtitleType.writeWithin(c, margin, slideHeight-66, width, s.subtitle)

	notes := noteType.wrap(strings.Join(slices.Concat(s.notes, s.caveats), " "), width)
	bottom := 14 + vg.Length(len(notes))*noteType.leading()
	for i, line := range notes {
		noteType.write(c, margin, bottom-(vg.Length(i)+0.5)*noteType.leading(), text.XLeft, line)
	}
	s.drawBody(draw.Crop(c, margin, -margin, bottom+10, -94))
}

func (s slide) drawBody(body draw.Canvas) {
	s.legend.draw(body, vg.Point{X: body.Max.X - legendWidth, Y: body.Max.Y})
	s.chart(draw.Crop(body, 0, -legendWidth-gutter, 0, 0))
}

func (s slide) render() (Figure, error) {
	svg, svgErr := s.svg()
	raster, pngErr := s.png()
	inline, inlineErr := s.inline()
	figure := Figure{Name: s.name, Title: s.title, Subtitle: s.subtitle, Notes: strings.Join(s.notes, " "), SVG: svg, PNG: raster, Inline: inline, Slight: s.slight}
	return figure, errors.Join(svgErr, pngErr, inlineErr)
}
