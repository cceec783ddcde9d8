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

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// mostNumbered is how many marks a timeline has room to name.
const mostNumbered = 12

// markKind is what a mark stands for.
type markKind struct {
	noun, heading string
	shade         color.Color
	edge          draw.LineStyle
}

var (
	faultMark     = &markKind{"fault", "Faults", rgb(0xf3d5df), draw.LineStyle{Color: pens[3].color, Width: 1}}
	stepMark      = &markKind{"step", "Steps", rgb(0xeceff3), draw.LineStyle{Color: muted, Width: 1, Dashes: []vg.Length{3, 3}}}
	recoveryShade = rgb(0xfdf1cf)
	// controllerPens colour the strips of the controllers, each of which has its own height too.
	controllerPens = []pen{pens[4], pens[7]}
)

// mark is a fault or a step, on a time axis in seconds.
type mark struct {
	*markKind
	label      string
	start, end float64
	// recovery is nil unless it was measured.
	recovery *float64
}

// marks are what was done to a cell.
type marks struct {
	// planned are in order. byControllers may be many, and get no numbers.
	planned       []mark
	byControllers []result.Happening
	// later counts the steps that began after the axis ends.
	later int
}

// marksOf takes those on an axis that runs to end.
func marksOf(cell result.Cell, end float64) (ms marks) {
	for _, f := range cell.Faults {
		if f.Happened {
			ms.planned = append(ms.planned, mark{faultMark, f.Label, f.Start, f.End, f.RecoverySeconds})
		}
	}
	for _, h := range cmp.Or(cell.Moving, &result.Moving{}).Happenings {
		switch isStep := h.By == "steps"; {
		case h.By == "prepare", h.End < 0:
		case isStep && h.Start > end:
			ms.later++
		case isStep:
			ms.planned = append(ms.planned, mark{stepMark, h.Label, h.Start, h.End, nil})
		case h.Start <= end:
			ms.byControllers = append(ms.byControllers, h)
		}
	}
	slices.SortStableFunc(ms.planned, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	return ms
}

func (ms marks) controllers() []string {
	names := distinct(ms.byControllers, func(h result.Happening) string { return h.By })
	return names[:min(len(names), len(controllerPens))]
}

// explain adds the marks to a slide's legend and notes.
func (ms marks) explain(s *slide) {
	for _, kind := range []*markKind{faultMark, stepMark} {
		var names []string
		for i, m := range ms.planned {
			if m.markKind == kind {
				names = append(names, fmt.Sprintf("(%d) %s", i+1, noteType.shorten(human.Clean(m.label), 320)))
			}
		}
		switch {
		case names == nil:
			continue
		case len(ms.planned) > mostNumbered:
			s.notes = append(s.notes, "The shading is "+human.Plural(len(names), kind.noun)+".")
		default:
			s.notes = append(s.notes, kind.heading+": "+strings.Join(names, ", ")+".")
		}
		s.legend.keys = append(s.legend.keys, kind.entry())
	}
	if slices.ContainsFunc(ms.planned, func(m mark) bool { return m.recovery != nil }) {
		s.legend.keys = append(s.legend.keys, shadeEntry("recovery", recoveryShade))
	}
	for i, name := range ms.controllers() {
		s.legend.keys = append(s.legend.keys, lineEntry(human.Clean(name)+" acts", draw.LineStyle{Color: controllerPens[i].color, Width: stripHeight}))
	}
	if ms.later > 0 {
		s.notes = append(s.notes, "After the storm: "+human.Plural(ms.later, "more step")+".")
	}
}

func (k *markKind) entry() entry {
	return entry{k.noun, func(c draw.Canvas, at vg.Point) {
		shadeEntry(k.noun, k.shade).sample(c, at)
		c.StrokeLine2(k.edge, at.X-sampleWidth/2, at.Y-7, at.X-sampleWidth/2, at.Y+7)
	}}
}

func shadeEntry(label string, shade color.Color) entry {
	return entry{label, func(c draw.Canvas, at vg.Point) {
		fill(c, shade, at.X-sampleWidth/2, at.Y-7, at.X+sampleWidth/2, at.Y+7)
	}}
}

func timeAt(c draw.Canvas, seconds, end float64) vg.Length { return c.X(max(0, min(1, seconds/end))) }

// shade marks a panel whose time axis runs to end.
func (ms marks) shade(c draw.Canvas, end float64) {
	x := func(seconds float64) vg.Length { return timeAt(c, seconds, end) }
	for _, m := range ms.planned {
		if m.recovery != nil {
			fill(c, recoveryShade, x(m.end), c.Min.Y, x(m.end+min(end, *m.recovery)), c.Max.Y)
		}
	}
	for _, m := range ms.planned {
		fill(c, m.shade, x(m.start), c.Min.Y, x(m.end), c.Max.Y)
	}
	// An edge shows a mark that begins within another, or has no length.
	for _, m := range ms.planned {
		c.StrokeLine2(m.edge, x(m.start), c.Min.Y, x(m.start), c.Max.Y)
	}
}

const stripHeight vg.Length = 5

// strips shows along the foot of a panel when each controller acted.
func (ms marks) strips(c draw.Canvas, end float64) {
	controllers := ms.controllers()
	for _, h := range ms.byControllers {
		if i := slices.Index(controllers, h.By); i >= 0 {
			left, foot := timeAt(c, h.Start, end), c.Min.Y+2+vg.Length(i)*(stripHeight+2)
			fill(c, controllerPens[i].color, left, foot, max(left+3, timeAt(c, h.End, end)), foot+stripHeight)
		}
	}
}

// number writes above a panel, and moves a number aside where marks begin together.
func (ms marks) number(c draw.Canvas, end float64) {
	if len(ms.planned) > mostNumbered {
		return
	}
	free := c.Min.X
	for i, m := range ms.planned {
		label, x := strconv.Itoa(i+1), max(free, timeAt(c, m.start, end))
		valueType.write(c, x, c.Max.Y+9, text.XLeft, label)
		free = x + valueType.width(label+" ")
	}
}
