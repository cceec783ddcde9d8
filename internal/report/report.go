// Package report presents a result folder as a table, as JSON and as a page with plots.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// summary is what the terminal and the page both say. Its text has been through human.Clean.
type summary struct {
	Profile, Description, Context string
	// Alerts qualify the whole run.
	Alerts  []string
	Answers []answer
	// Results has a table per variant and rate, and one of conflicts if workers compete.
	Results []table
	// Footnotes are numbered from 1.
	Footnotes []string
	// Details break down a run of one setting.
	Details []table
}

// table is text in columns. Figures align right, words left.
type table struct {
	Title, Caption string
	Columns        []heading
	Rows           [][]string
}

type heading struct {
	Name  string
	Words bool
}

// column says how to fill a column from rows of type T.
type column[T any] struct {
	heading
	text func(T) string
}

func figures[T any](name string, text func(T) string) column[T] {
	return column[T]{heading{Name: name}, text}
}

func words[T any](name string, text func(T) string) column[T] {
	return column[T]{heading{Name: name, Words: true}, text}
}

// tabulate leaves out the columns that are empty in every row.
func tabulate[T any](title, caption string, columns []column[T], rows []T) table {
	t := table{Title: title, Caption: caption, Rows: make([][]string, len(rows))}
	for _, c := range columns {
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = human.Clean(c.text(row))
		}
		if strings.Join(texts, "") == "" {
			continue
		}
		t.Columns = append(t.Columns, c.heading)
		for i, text := range texts {
			t.Rows[i] = append(t.Rows[i], text)
		}
	}
	return t
}

func summarize(f *result.Folder, settings []result.Setting) summary {
	s := summary{
		Profile: human.Clean(f.Run.Profile), Description: human.Clean(f.Run.Description),
		Context: fmt.Sprintf("%s · seed %d · %s", f.Run.Started.UTC().Format("2006-01-02 15:04 UTC"), f.Run.Seed, human.Machine(f.Run.Machine)),
		Alerts:  alerts(f), Answers: answersOf(f, settings),
	}
	if server := f.Run.APIServer; server != nil {
		s.Context += " · on " + human.Clean(server.String())
	}
	for _, binary := range f.Run.Binaries {
		s.Context += " · " + human.Clean(binary.Scheduler+" "+binary.Version)
	}
	if f.Run.Events {
		s.Context += " · events on"
	}
	for rest := settings; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(other result.Setting) bool { return !sameTable(rest[0].Point, other.Point) })
		if end < 0 {
			end = len(rest)
		}
		s.Results, rest = append(s.Results, resultsTable(rest[:end], s.cite)), rest[end:]
	}
	if t := conflictsTable(settings); len(t.Rows) > 0 {
		s.Results = append(s.Results, t)
	}
	s.Results = slices.Concat(s.Results, qualityTables(settings), bottleneckTables(settings))
	if len(settings) == 1 && len(settings[0].Valid) > 0 {
		s.Details = details(f.Run, settings[0])
	}
	return s
}

func sameTable(a, b sweep.Point) bool {
	return a.Variant() == b.Variant() && a.Rate == b.Rate
}

// cite returns the number of a footnote, which rows with the same words share.
func (s *summary) cite(footnote string) int {
	footnote = human.Clean(footnote)
	if !slices.Contains(s.Footnotes, footnote) {
		s.Footnotes = append(s.Footnotes, footnote)
	}
	return slices.Index(s.Footnotes, footnote) + 1
}

func alerts(f *result.Folder) []string {
	var alerts []string
	if n := len(f.Missing); n > 0 {
		alerts = append(alerts, fmt.Sprintf("Incomplete: the run was interrupted or is still going. Missing: %s of %s.",
			human.Count(n), human.Plural(len(f.Run.Planned), "planned cell")))
	}
	for _, problem := range f.Problems {
		alerts = append(alerts, "Left out: "+problem.Error())
	}
	invalid := len(slices.DeleteFunc(slices.Clone(f.Cells), func(c result.Cell) bool { return c.Valid }))
	if invalid > 0 {
		alerts = append(alerts, fmt.Sprintf("Invalid, and left out of all figures and plots: %s of %s.", human.Count(invalid), human.Plural(len(f.Cells), "cell")))
	}
	if invalid == len(f.Cells) {
		alerts = append(alerts, "There is no valid cell, so there are no figures.")
	}
	for _, warning := range f.Run.Warnings {
		alerts = append(alerts, "Warning: "+warning)
	}
	for i := range alerts {
		alerts[i] = human.Clean(alerts[i])
	}
	return alerts
}
