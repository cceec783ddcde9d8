package page

import (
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

// foldFigures shows a few figures, or else the first of each measure.
func foldFigures(figures []plots.Figure) (f folded[plots.Figure]) {
	const few = 4
	shown := map[string]bool{}
	for _, figure := range figures {
		f.add(figure, len(figures) <= few || !shown[figure.Measure()])
		shown[figure.Measure()] = true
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
