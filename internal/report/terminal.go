package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
)

const terminalWidth = 100

// WriteTable writes the summary for a terminal: a row per setting, with repeats combined,
// and then the answers. A comparison or a capacity search gets its answer alone.
func WriteTable(w io.Writer, f *result.Folder) error {
	settings, err := f.Settings()
	if err != nil {
		return err
	}
	s := summarize(f, settings)

	var out strings.Builder
	paragraph(&out, "", "Profile "+s.Profile+" · "+s.Context)
	for _, alert := range s.Alerts {
		paragraph(&out, "! ", alert)
	}
	if isStudy(f.Run) {
		for _, invalid := range invalidRemarks(f.Cells).items(mostListed) {
			paragraph(&out, "! ", invalid.Label+": "+invalid.Text)
		}
	} else {
		s.writeFigures(&out)
	}
	writeAnswers(&out, s.Answers...)
	_, err = io.WriteString(w, out.String())
	return err
}

func (s summary) writeFigures(out *strings.Builder) {
	for _, t := range s.Results {
		t.write(out)
	}
	if len(s.Footnotes) > 0 {
		out.WriteString("\n")
	}
	for i, footnote := range s.Footnotes {
		paragraph(out, fmt.Sprintf("[%d] ", i+1), footnote)
	}
	for _, t := range s.Details {
		t.write(out)
	}
}

// paragraph wraps text, indented to hang from mark.
func paragraph(out *strings.Builder, mark, text string) {
	for _, line := range human.Wrap(text, func(line string) bool { return len(mark)+utf8.RuneCountInString(line) <= terminalWidth }) {
		out.WriteString(mark + line + "\n")
		mark = strings.Repeat(" ", len(mark))
	}
}

func (t table) write(out *strings.Builder) {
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
	paragraph(out, "  ", t.Caption)
}
