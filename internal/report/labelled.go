package report

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/sweep"
)

// mostLabelledRows bounds a table that has rows for many cells or settings.
const mostLabelledRows = 40

// labelled is a row with the name of its cell or setting, which is empty where there is only one.
type labelled[T any] struct {
	label string
	row   T
}

func labelsOf(points []sweep.Point) []string {
	if len(points) == 1 {
		return []string{""}
	}
	_, labels := human.TellApart(points)
	return labels
}

// tabulateLabelled puts the labels first, each once.
func tabulateLabelled[T any](title, caption string, rows []labelled[T], columns ...block.Column[T]) block.Table {
	if len(rows) > mostLabelledRows {
		caption += fmt.Sprintf(" These are the first %d of %s; report show -o json has all.", mostLabelledRows, human.Plural(len(rows), "row"))
	}
	rows = slices.Clone(rows[:min(len(rows), mostLabelledRows)])
	for i := len(rows) - 1; i > 0; i-- {
		if rows[i].label == rows[i-1].label {
			rows[i].label = ""
		}
	}
	all := []block.Column[labelled[T]]{block.Words("setting", func(r labelled[T]) string { return r.label })}
	for _, c := range columns {
		all = append(all, block.Column[labelled[T]]{Heading: c.Heading, Text: func(r labelled[T]) string { return c.Text(r.row) }})
	}
	return block.Tabulate(title, human.Clean(caption), all, rows)
}
