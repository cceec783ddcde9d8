package plots

import (
	"encoding/xml"
	"math"
	"testing"

	"gonum.org/v1/plot/vg/draw"
)

func TestSVGPinsEachTextToItsWidth(t *testing.T) {
	s := slide{title: "A <text > title", notes: []string{"A note."}, chart: func(draw.Canvas) {}}
	text, err := s.svg()
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []struct {
			Text  string  `xml:",chardata"`
			Width float64 `xml:"textLength,attr"`
		} `xml:"g>text"`
	}
	if err := xml.Unmarshal(text, &svg); err != nil {
		t.Fatal(err)
	}
	widths := map[string]float64{}
	for _, drawn := range svg.Texts {
		widths[drawn.Text] = drawn.Width
	}
	for words, style := range map[string]typeface{s.title: titleType, s.notes[0]: noteType} {
		if want := float64(style.width(words)); math.Abs(widths[words]-want) > 0.01 {
			t.Errorf("%q is pinned to %v, want %v", words, widths[words], want)
		}
	}
}
