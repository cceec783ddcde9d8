package plots

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Inline is a figure's chart and legend as svg elements for a page, which sets
// the title and notes as text. They need the rules of StyleSheet.
type Inline struct {
	Wide string
	// Narrow is laid out for a phone. It is empty for a chart that does not fit one.
	Narrow string
	// styles has the declarations of each class.
	styles map[string]string
}

const (
	usualHeight, narrowWidth vg.Length = 400, 480
	// bleed is room for the half of a label that stands out from an axis.
	bleed vg.Length = 12
)

func (s slide) inline() (Inline, error) {
	in := Inline{styles: map[string]string{}}
	height := cmp.Or(s.inlineHeight, usualHeight)
	wide := newSheet(slideWidth-2*margin+2*bleed, height+2*bleed, func(c draw.Canvas) {
		s.drawBody(draw.Crop(c, bleed, -bleed, bleed, -bleed))
	})
	places, legendHeight := s.legend.flow(narrowWidth - 2*bleed)
	narrow := newSheet(narrowWidth, height+legendHeight+2*bleed, func(c draw.Canvas) {
		s.legend.drawAt(c, vg.Point{X: bleed, Y: c.Max.Y}, places)
		s.chart(draw.Crop(c, bleed/2, -bleed, bleed, -legendHeight-bleed))
	})
	var wideErr, narrowErr error
	in.Wide, wideErr = in.element(wide)
	if narrow.legible() && narrow.shortened <= wide.shortened {
		in.Narrow, narrowErr = in.element(narrow)
	}
	return in, errors.Join(wideErr, narrowErr)
}

// narrow tells a chart that it is drawn for a phone, with no room beside it.
func narrow(c draw.Canvas) bool { return c.Size().X <= narrowWidth }

// No text can pass for a style, since its quotes are escaped.
var styleAttribute = regexp.MustCompile(`style="[^"]*"`)

// element turns styles into classes, which the page can colour again.
func (in Inline) element(s *sheet) (string, error) {
	file, err := s.svg()
	if err != nil {
		return "", err
	}
	_, content, found := strings.Cut(string(file), "<g ")
	if !found {
		return "", errors.New("the SVG has no group")
	}
	content = styleAttribute.ReplaceAllStringFunc(content, func(attribute string) string {
		style := strings.Trim(strings.TrimPrefix(attribute, "style="), `"`)
		class := fmt.Sprintf("s%x", crc32.ChecksumIEEE([]byte(style)))
		in.styles[class] = style
		return `class="` + class + `"`
	})
	width, height := s.Size()
	return fmt.Sprintf(`<svg viewBox="0 0 %.0f %.0f"><g %s`, width, height, strings.ReplaceAll(content, "\n\t", " ")), nil
}

var colorDeclaration = regexp.MustCompile(`(fill|stroke):#[0-9A-F]{6}`)

// StyleSheet returns the CSS for the figures' Inline elements, with colours for a dark screen.
func StyleSheet(figures []Figure) string {
	styles := map[string]string{}
	for _, f := range figures {
		maps.Copy(styles, f.Inline.styles)
	}
	var light, dark strings.Builder
	for _, class := range slices.Sorted(maps.Keys(styles)) {
		fmt.Fprintf(&light, ".%s{%s}\n", class, styles[class])
		for _, declaration := range colorDeclaration.FindAllString(styles[class], -1) {
			property, hex, _ := strings.Cut(declaration, "#")
			fmt.Fprintf(&dark, ".%s{%s%s}\n", class, property, onDark(hex))
		}
	}
	return light.String() + "@media screen and (prefers-color-scheme: dark) {\n" + dark.String() + "}"
}
