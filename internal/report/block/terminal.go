package block

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/podstorm/podstorm/internal/human"
)

const terminalWidth = 100

// Paragraph wraps text, indented to hang from mark.
func Paragraph(out *strings.Builder, mark, text string) {
	for _, line := range human.Wrap(text, func(line string) bool { return len(mark)+utf8.RuneCountInString(line) <= terminalWidth }) {
		out.WriteString(mark + line + "\n")
		mark = strings.Repeat(" ", len(mark))
	}
}

// Write lays the table out for a terminal.
func (t Table) Write(out *strings.Builder) {
	names := make([]string, len(t.Columns))
	widths := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		names[i], widths[i] = column.Name, utf8.RuneCountInString(column.Name)
		for _, row := range t.Rows {
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	out.WriteString("\n" + t.Title + "\n")
	for _, row := range append([][]string{names}, t.Rows...) {
		var line strings.Builder
		for i, text := range row {
			if t.Columns[i].Words {
				fmt.Fprintf(&line, "  %-*s", widths[i], text)
			} else {
				fmt.Fprintf(&line, "  %*s", widths[i], text)
			}
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	Paragraph(out, "  ", t.Caption)
}

// WriteAnswers lays answers out for a terminal.
func WriteAnswers(out *strings.Builder, answers ...Answer) {
	for _, a := range answers {
		out.WriteString("\n")
		Paragraph(out, "", human.Clean(a.Topic+": "+a.Headline))
		for _, t := range a.Tables {
			t.Write(out)
		}
		for _, note := range a.Notes {
			Paragraph(out, "- ", human.Clean(note))
		}
		if a.Snippet != "" {
			out.WriteString("\n" + a.Snippet)
		}
	}
}
