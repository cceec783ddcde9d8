package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
)

const terminalWidth = 100

// WriteTable writes the summary for a terminal: a row per setting, with repeats combined,
// and then the answers. A comparison or a capacity search gets its answer alone.
func WriteTable(w io.Writer, f *result.Folder) error { return writeSummary(w, f, false) }

// WriteBrief is WriteTable for the end of a run: it leaves all but the tables of speed and faults to the page.
func WriteBrief(w io.Writer, f *result.Folder) error { return writeSummary(w, f, true) }

func writeSummary(w io.Writer, f *result.Folder, brief bool) error {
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
	switch {
	case isStudy(f.Run):
		for _, invalid := range invalidRemarks(f.Cells).items(mostListed) {
			paragraph(&out, "! ", invalid.Label+": "+invalid.Text)
		}
	case brief:
		s.Results, s.Details = s.speeds, slices.DeleteFunc(s.Details, func(t table) bool { return t.Title != faultsTitle })
		s.writeFigures(&out)
		out.WriteString("\n")
		paragraph(&out, "", limitsInBrief(settings)+"The page and report show have the rest.")
	default:
		s.writeFigures(&out)
	}
	writeAnswers(&out, s.Answers...)
	_, err = io.WriteString(w, out.String())
	return err
}

// limitsInBrief counts the settings by their bottleneck.
func limitsInBrief(settings []result.Setting) string {
	counts := map[string]int{}
	for _, s := range settings {
		if b, _ := s.Bottleneck(); b != nil {
			counts[human.Clean(b.Limit.Label())]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	var parts []string
	for _, limit := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, limit+" ("+human.Plural(counts[limit], "setting")+")")
	}
	return "Limited by: " + strings.Join(parts, ", ") + ". "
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
