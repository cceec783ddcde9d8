// Package page lays a report out as one HTML file, which loads nothing and runs no script.
package page

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"

	"github.com/podstorm/podstorm/internal/plots"
	"github.com/podstorm/podstorm/internal/report/block"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	styles string
)

// Page is a report's content. All of its strings are shown as text.
type Page struct {
	Title, Description, Context string
	Sections                    []Section
}

// Section shows its parts in this order, and is left out if it has none.
type Section struct {
	// ID is the anchor, and Link the word for it in the menu.
	ID, Link, Title string
	// Folded sections open on a click.
	Folded    bool
	Cards     []Card
	Tiles     []Tile
	Items     []Item
	Figures   []plots.Figure
	Tables    []block.Table
	Footnotes []string
	Commands  []Item
	Facts     []Item
	// Key explains the rest, and is no reason to show the section.
	Key string
}

// Tone is the colour and shape of a card's badge.
type Tone string

// The tones.
const (
	Neutral  Tone = "neutral"
	Good     Tone = "good"
	Bad      Tone = "bad"
	Doubtful Tone = "doubtful"
)

// Card is a statement with its evidence.
type Card struct {
	Tone                   Tone
	Badge, Topic, Headline string
	Notes                  []string
	Tables                 []block.Table
	Snippet                string
}

// Tile is a figure in large type.
type Tile struct{ Label, Value, Detail string }

// Item is a text with the words that introduce it.
type Item struct{ Label, Text string }

func (s Section) empty() bool {
	return len(s.Cards)+len(s.Tiles)+len(s.Items)+len(s.Figures)+len(s.Tables)+len(s.Footnotes)+len(s.Commands)+len(s.Facts) == 0
}

// HTML returns the file.
func (p Page) HTML() ([]byte, error) {
	p.Sections = slices.DeleteFunc(slices.Clone(p.Sections), Section.empty)
	var figures []plots.Figure
	for _, s := range p.Sections {
		figures = append(figures, s.Figures...)
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"styles": func() template.CSS { return template.CSS(styles + plots.StyleSheet(figures)) },
		// The plots escape their own text.
		"drawing":     func(svg string) template.HTML { return template.HTML(svg) },
		"foldFigures": foldFigures, "foldTables": foldTables, "onPhone": onPhone,
		"prose": func(text string) bool { return len(text) > 48 },
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}
