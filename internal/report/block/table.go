// Package block has the parts that every view is made of: tables and answers.
package block

import (
	"strings"

	"github.com/podstorm/podstorm/internal/human"
)

// Table is text in columns. Figures align right, words left.
type Table struct {
	Title, Caption string
	Columns        []Heading
	Rows           [][]string
}

// Heading is of a column of figures, or of words.
type Heading struct {
	Name  string
	Words bool
}

// Column says how to fill a column from rows of type T.
type Column[T any] struct {
	Heading
	Text func(T) string
}

// Figures is a column that aligns right.
func Figures[T any](name string, text func(T) string) Column[T] {
	return Column[T]{Heading{Name: name}, text}
}

// Words is a column that aligns left.
func Words[T any](name string, text func(T) string) Column[T] {
	return Column[T]{Heading{Name: name, Words: true}, text}
}

// Tabulate leaves out the columns that are empty in every row.
func Tabulate[T any](title, caption string, columns []Column[T], rows []T) Table {
	t := Table{Title: title, Caption: caption, Rows: make([][]string, len(rows))}
	for _, c := range columns {
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = human.Clean(c.Text(row))
		}
		if strings.Join(texts, "") == "" {
			continue
		}
		t.Columns = append(t.Columns, c.Heading)
		for i, text := range texts {
			t.Rows[i] = append(t.Rows[i], text)
		}
	}
	return t
}
