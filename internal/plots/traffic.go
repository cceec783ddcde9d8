package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const mostTrafficBars = 8

// paths are the parts of a bar, from the nearest.
var paths = []struct {
	name  string
	pen   pen
	share func(result.Paths) float64
}{
	{"same node", pens[2], func(p result.Paths) float64 { return p.SameNode }},
	{"same zone", pens[0], func(p result.Paths) float64 { return p.SameZone }},
	{"across zones", pens[1], func(p result.Paths) float64 { return p.CrossZone }},
	{"no endpoint", pens[6], func(p result.Paths) float64 { return p.NoEndpoint }},
}

type trafficBar struct {
	label string
	// total is of all calls.
	total bool
	result.Paths
}

type trafficBars []trafficBar

// trafficSlide has a bar for all calls of each setting, and for the heaviest calls as far as there is room.
func trafficSlide(v view) (slide, bool) {
	all := where(v.settings, func(s result.Setting) bool { return s.Traffic() != nil })
	if len(all) == 0 {
		return slide{}, false
	}
	shown := thin(all, mostTrafficBars)
	common, labels := human.TellApart(distinct(shown, func(s result.Setting) sweep.Point { return s.Point }))
	v.facts = append(v.facts, common...)
	var bars trafficBars
	wanted := len(all) * (1 + len(all[0].Traffic().Calls))
	for i, setting := range shown {
		t, label := setting.Traffic(), "All calls"
		if len(all) > 1 {
			label += ": " + labels[i]
		}
		bars = append(bars, trafficBar{label, true, t.Paths})
		slices.SortStableFunc(t.Calls, func(a, b result.Call) int { return b.Weight - a.Weight })
		for _, call := range t.Calls[:min(len(t.Calls), mostTrafficBars/len(shown)-1)] {
			bars = append(bars, trafficBar{human.Clean(fmt.Sprintf("%s → %s, weight %d", call.From, call.To, call.Weight)), false, call.Paths})
		}
	}
	s := slide{
		name: "traffic", title: "Where the calls would go (a model)", subtitle: v.subtitle(), legend: legend{heading: "Path"}, chart: bars.draw,
		notes:        append([]string{"Worked out from the final placement and each Service's routing: no packets are sent."}, v.leftOut()...),
		inlineHeight: max(130, 52*vg.Length(len(bars))),
	}
	for _, path := range paths {
		if slices.ContainsFunc(bars, func(b trafficBar) bool { return path.share(b.Paths) > 0 }) {
			s.legend.series = append(s.legend.series, segmentEntry(path.name, path.pen))
		}
	}
	if len(bars) < wanted {
		s.notes = append(s.notes, fmt.Sprintf("Shows %d of %d bars; the table has more.", len(bars), wanted))
	}
	return s, len(s.legend.series) > 0
}

func (bars trafficBars) draw(c draw.Canvas) {
	const labelHeight = 22
	step := min(64, c.Size().Y/vg.Length(len(bars)))
	for row, b := range bars {
		top, style, label := c.Max.Y-vg.Length(row)*step, smallType, b.label
		if b.total {
			style = valueType
		}
		if !b.Called() {
			label += ": no pod calls"
		}
		style.writeWithin(c, c.Min.X, top-labelHeight+9, c.Size().X, label)
		left, height := c.Min.X, step-labelHeight
		for _, path := range paths {
			share := path.share(b.Paths)
			width := c.Size().X * vg.Length(share)
			if share > 0 {
				drawSegment(c, path.pen, human.Portion(share), vg.Point{X: left, Y: top - labelHeight - height/2}, max(0.5, width-1.5), height)
			}
			left += width
		}
	}
}
