package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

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
	block.Paragraph(&out, "", "Profile "+s.Profile+" · "+s.Context)
	for _, alert := range s.Alerts {
		block.Paragraph(&out, "! ", alert)
	}
	switch {
	case isStudy(f.Run):
		for _, invalid := range invalidRemarks(f.Cells).items(mostListed) {
			block.Paragraph(&out, "! ", invalid.Label+": "+invalid.Text)
		}
	case brief:
		s.Results, s.Details = s.speeds, slices.DeleteFunc(s.Details, func(t block.Table) bool { return t.Title != faultsTitle })
		s.writeFigures(&out)
		out.WriteString("\n")
		block.Paragraph(&out, "", limitsInBrief(settings)+"The page and report show have the rest.")
	default:
		s.writeFigures(&out)
	}
	block.WriteAnswers(&out, s.Answers...)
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
		t.Write(out)
	}
	if len(s.Footnotes) > 0 {
		out.WriteString("\n")
	}
	for i, footnote := range s.Footnotes {
		block.Paragraph(out, fmt.Sprintf("[%d] ", i+1), footnote)
	}
	for _, t := range s.Details {
		t.Write(out)
	}
}
