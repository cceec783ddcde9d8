package plots

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"slices"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

func (s slide) png() ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(slideWidth, slideHeight), vgimg.UseDPI(pixelsPerInch))
	s.draw(draw.New(canvas))
	var picture image.Image = canvas.Image()
	if direct, ok := picture.(*image.RGBA); ok {
		picture = indexed(direct)
	}
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes(), err
}

// shade collects the pixels whose channels agree in their five highest bits.
type shade struct {
	pixels, r, g, b int
	index           uint8
}

func (s *shade) mean() color.Color {
	channel := func(sum int) uint8 { return uint8((sum + s.pixels/2) / s.pixels) }
	return color.RGBA{R: channel(s.r), G: channel(s.g), B: channel(s.b), A: 0xff}
}

// indexed keeps an opaque picture's 256 commonest shades, which makes its file far smaller.
// A slide has few colours: the rest are on smoothed edges, and take the nearest.
func indexed(picture *image.RGBA) *image.Paletted {
	shades := make([]shade, 1<<15)
	shadeAt := func(i int) *shade {
		p := picture.Pix[i : i+3]
		return &shades[int(p[0]>>3)<<10|int(p[1]>>3)<<5|int(p[2]>>3)]
	}
	var used []*shade
	for i := 0; i < len(picture.Pix); i += 4 {
		s := shadeAt(i)
		if s.pixels++; s.pixels == 1 {
			used = append(used, s)
		}
		s.r, s.g, s.b = s.r+int(picture.Pix[i]), s.g+int(picture.Pix[i+1]), s.b+int(picture.Pix[i+2])
	}
	slices.SortStableFunc(used, func(a, b *shade) int { return cmp.Compare(b.pixels, a.pixels) })
	var palette color.Palette
	for _, s := range used[:min(len(used), 256)] {
		palette = append(palette, s.mean())
	}
	for _, s := range used {
		s.index = uint8(palette.Index(s.mean()))
	}
	out := image.NewPaletted(picture.Rect, palette)
	for i := range out.Pix {
		out.Pix[i] = shadeAt(4 * i).index
	}
	return out
}
