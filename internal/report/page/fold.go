package page

import (
	"strings"
	"unicode/utf8"

	"github.com/podstorm/podstorm/internal/plots"
	"github.com/podstorm/podstorm/internal/report/block"
)

// folded holds what a section shows at once, and what opens on a click.
type folded[T any] struct{ Open, Closed []T }

func (f *folded[T]) add(item T, open bool) {
	if open {
		f.Open = append(f.Open, item)
	} else {
		f.Closed = append(f.Closed, item)
	}
}

// foldFigures shows a few figures, or else the first of each measure, and no slight one.
func foldFigures(figures []plots.Figure) (f folded[plots.Figure]) {
	const few = 4
	shown := map[string]bool{}
	for _, figure := range figures {
		f.add(figure, !figure.Slight && (len(figures) <= few || !shown[figure.Measure()]))
		shown[figure.Measure()] = shown[figure.Measure()] || !figure.Slight
	}
	return f
}

// foldTables shows tables until they would fill about two screens.
func foldTables(tables []block.Table) (f folded[block.Table]) {
	const mostRows, rowsForTitle = 40, 4
	rows := 0
	for _, t := range tables {
		rows += len(t.Rows) + rowsForTitle
		f.add(t, rows <= mostRows)
	}
	return f
}

// onPhone is a table's class. One that is too wide even if its words wrap would hide its last columns,
// which hold its results, so it stacks each row as a block of named values. A long one scrolls instead.
func onPhone(t block.Table) string {
	const mostRows, phoneLetters, padding = 8, 44, 2
	letters := 0
	for i, column := range t.Columns {
		// Headings and words wrap, and figures do not.
		pieces := strings.Fields(column.Name)
		for _, row := range t.Rows {
			if column.Words {
				pieces = append(pieces, strings.Fields(row[i])...)
			} else {
				pieces = append(pieces, row[i])
			}
		}
		widest := 0
		for _, piece := range pieces {
			widest = max(widest, utf8.RuneCountInString(piece))
		}
		letters += widest + padding
	}
	switch {
	case letters <= phoneLetters:
		return "wraps"
	case len(t.Rows) <= mostRows:
		return "stacks"
	}
	return "scrolls"
}
