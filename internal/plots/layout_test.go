package plots

import (
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

// proof is a canvas that remembers where text lands.
type proof struct {
	recorder.Canvas
	upright bool
	texts   []placedText
}

type placedText struct {
	text string
	box  vg.Rectangle
}

func (p *proof) Rotate(float64) { p.upright = true }
func (p *proof) Pop()           { p.upright = false }

func (p *proof) FillString(face font.Face, at vg.Point, text string) {
	size := face.Font.Size
	box := vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - 0.2*size}, Max: vg.Point{X: at.X + face.Width(text), Y: at.Y + 0.75*size}}
	if p.upright {
		box = vg.Rectangle{Min: vg.Point{X: -box.Max.Y, Y: box.Min.X}, Max: vg.Point{X: -box.Min.Y, Y: box.Max.X}}
	}
	p.texts = append(p.texts, placedText{text, box})
}

func proofOf(s slide) *proof {
	p := &proof{}
	s.draw(draw.NewCanvas(p, slideWidth, slideHeight))
	return p
}

func (p *proof) words() string {
	var words []string
	for _, t := range p.texts {
		words = append(words, t.text)
	}
	return strings.Join(words, " ")
}

func TestTextIsNeitherClippedNorOverlapping(t *testing.T) {
	long := strings.Repeat("a-very-long-name-", 6)
	for name, axes := range map[string]resulttest.Sweep{
		"one cell":         {},
		"one size":         {Percentages: []int{0, 100}, Rates: bothRates, Repeats: 2},
		"eight by eight":   {Nodes: []int{100, 250, 500, 1000, 2000, 5000, 10000, 20000}, Percentages: []int{0, 1, 5, 10, 25, 50, 75, 100}, Rates: []sweep.Rate{2000}, Repeats: 2},
		"beyond the pens":  {Nodes: []int{1, 10, 50, 100, 200, 300, 400, 500, 600, 90000, 95000, 99000, 100000}, Percentages: []int{1, 100}, Rates: []sweep.Rate{1000}},
		"long names":       {Schedulers: []string{long + "1", long + "2"}, Workers: []int{1, 2, 16}, Rates: []sweep.Rate{0.25}},
		"many at one size": {Schedulers: []string{"a", "b"}, Percentages: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			run := axes.Run()
			run.Profile, run.Machine.CPU, run.Warnings = long, long, []string{long, long, long}
			slides := slidesOf(t, run, withEveryCaveat)
			if len(slides) == 0 {
				t.Fatal("no slides")
			}
			for _, s := range slides {
				checkLayout(t, s)
			}
		})
	}
}

func withEveryCaveat(s *resulttest.Sample) {
	switch {
	case s.Percentage == 5:
		*s = resulttest.Storm(s.Point, 100, 10)
	case s.Percentage == 25 && s.Repeat == 1:
		s.Invalidate("a gap in the history")
	}
}

func checkLayout(t *testing.T, s slide) {
	t.Helper()
	// Stars belong to markers, which may touch.
	texts := where(proofOf(s).texts, func(t placedText) bool { return t.text != "*" })
	for i, a := range texts {
		if inside := a.box.Min.X >= 0 && a.box.Min.Y >= 0 && a.box.Max.X <= slideWidth && a.box.Max.Y <= slideHeight; !inside {
			t.Errorf("%s: %q is clipped at %v", s.name, a.text, a.box)
		}
		for _, b := range texts[:i] {
			if overlap(a.box, b.box) {
				t.Errorf("%s: %q overlaps %q", s.name, a.text, b.text)
			}
		}
	}
}
