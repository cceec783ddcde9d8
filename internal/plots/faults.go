package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
)

// mostNumbered is how many faults a timeline has room to name.
const mostNumbered = 12

var (
	faultShade    = rgb(0xf3d5df)
	faultEdge     = draw.LineStyle{Color: pens[3].color, Width: 1}
	recoveryShade = rgb(0xfdf1cf)
)

// faults are those that happened, in order.
type faults []result.Fault

func faultsOf(cell result.Cell) faults {
	happened := where(cell.Faults, func(f result.Fault) bool { return f.Happened })
	return slices.SortedStableFunc(slices.Values(happened), func(a, b result.Fault) int { return cmp.Compare(a.Start, b.Start) })
}

// explain adds the faults to a slide's legend and notes.
func (fs faults) explain(s *slide) {
	if len(fs) == 0 {
		return
	}
	if s.legend.keys = append(s.legend.keys, shadeEntry("fault", faultShade)); fs[0].RecoverySeconds != nil {
		s.legend.keys = append(s.legend.keys, shadeEntry("recovery", recoveryShade))
	}
	if len(fs) > mostNumbered {
		s.notes = append(s.notes, "The shading is "+human.Plural(len(fs), "fault")+".")
		return
	}
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = fmt.Sprintf("(%d) %s", i+1, human.Clean(f.Label))
	}
	s.notes = append(s.notes, "Faults: "+strings.Join(names, ", ")+".")
}

func shadeEntry(label string, shade color.Color) entry {
	return entry{label, func(c draw.Canvas, at vg.Point) {
		fill(c, shade, at.X-sampleWidth/2, at.Y-7, at.X+sampleWidth/2, at.Y+7)
	}}
}

// shade marks a panel whose time axis runs to end.
func (fs faults) shade(c draw.Canvas, end float64) {
	x := func(seconds float64) vg.Length { return c.X(min(1, seconds/end)) }
	for _, f := range fs {
		if f.RecoverySeconds != nil {
			fill(c, recoveryShade, x(f.End), c.Min.Y, x(f.End+min(end, *f.RecoverySeconds)), c.Max.Y)
		}
	}
	for _, f := range fs {
		fill(c, faultShade, x(f.Start), c.Min.Y, x(f.End), c.Max.Y)
	}
	// An edge shows a fault that begins within another, or has no length.
	for _, f := range fs {
		c.StrokeLine2(faultEdge, x(f.Start), c.Min.Y, x(f.Start), c.Max.Y)
	}
}

// number writes above a panel, and moves a number aside where faults begin together.
func (fs faults) number(c draw.Canvas, end float64) {
	if len(fs) > mostNumbered {
		return
	}
	free := c.Min.X
	for i, f := range fs {
		label, x := strconv.Itoa(i+1), max(free, c.X(min(1, f.Start/end)))
		valueType.write(c, x, c.Max.Y+9, text.XLeft, label)
		free = x + valueType.width(label+" ")
	}
}
