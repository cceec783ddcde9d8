// Package report presents a result folder as a table, as JSON and as a page with plots.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
)

const minuteInUTC = "2006-01-02 15:04 UTC"

// summary is what the terminal and the page both say. Its text has been through human.Clean.
type summary struct {
	Profile, Description, Context string
	// Alerts qualify the whole run.
	Alerts  []string
	Answers []answer
	// speeds has a table per variant and rate, and one of conflicts if workers compete.
	speeds []table
	// Results has those, and the tables of quality and bottlenecks.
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

type heading = page.Column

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
		Context: fmt.Sprintf("%s · seed %d · %s", f.Run.Started.UTC().Format(minuteInUTC), f.Run.Seed, human.Machine(f.Run.Machine)),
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
	if f.Run.Capacity != nil {
		s.speeds = trialTables(settings, s.cite)
	} else {
		for _, group := range tableGroups(settings) {
			s.speeds = append(s.speeds, resultsTable(group, s.cite))
		}
	}
	if t := conflictsTable(settings); len(t.Rows) > 0 {
		s.speeds = append(s.speeds, t)
	}
	s.Results = slices.Concat(s.speeds, qualityTables(settings), bottleneckTables(settings))
	if len(settings) == 1 && len(settings[0].Valid) > 0 {
		s.Details = details(f.Run, settings[0])
	}
	return s
}

// isStudy says that the run chose its cells to answer a question, so that they matter less than the answer.
func isStudy(run result.Run) bool { return run.Comparison != nil || run.Capacity != nil }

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
	invalid := count(f.Cells, func(c result.Cell) bool { return !c.Valid })
	if invalid > 0 {
		alerts = append(alerts, fmt.Sprintf("Invalid, and left out of all figures and plots: %s of %s.", human.Count(invalid), human.Plural(len(f.Cells), "cell")))
	}
	if invalid == len(f.Cells) {
		alerts = append(alerts, "There is no valid cell, so there are no figures.")
	}
	if n := len(f.Run.Resumed); n > 0 {
		alerts = append(alerts, fmt.Sprintf("Resumed %s, last at %s: the cells did not all run in one sitting.", human.Plural(n, "time"), f.Run.Resumed[n-1].UTC().Format(minuteInUTC)))
	}
	for _, warning := range f.Run.Warnings {
		alerts = append(alerts, "Warning: "+warning)
	}
	for i := range alerts {
		alerts[i] = human.Clean(alerts[i])
	}
	return alerts
}
