package export

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// CSV writes a row for each planned cell. Only valid ones have figures.
func CSV(w io.Writer, f *result.Folder) error {
	metrics := metric.All()
	var header []string
	for _, l := range labels(f.Run, sweep.Point{}) {
		header = append(header, l.name)
	}
	header = append(header, "repeat", "status", "saturated", "offered", "bound")
	for _, m := range metrics {
		header = append(header, m.Name+map[metric.Unit]string{metric.Milliseconds: "Ms"}[m.Unit])
	}
	rows := [][]string{append(header, "notes")}
	for _, e := range entries(f) {
		rows = append(rows, csvRow(f.Run, e, metrics))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvRow(run result.Run, e entry, metrics []metric.Metric) (row []string) {
	for _, l := range labels(run, e.Point) {
		row = append(row, inert(l.value))
	}
	row = append(row, strconv.Itoa(e.Repeat), string(e.status))
	if e.status == valid {
		row = append(row, strconv.FormatBool(e.Saturated), strconv.Itoa(e.Pods.Offered), strconv.Itoa(e.Pods.Bound))
	} else {
		row = append(row, "", "", "")
	}
	notes := slices.Clone(e.why())
	for _, m := range metrics {
		r := m.OfCell(e.Cell)
		row = append(row, csvNumber(r))
		if r.HasValue() && r.State != metric.Trusted && !slices.Contains(notes, r.Why) {
			notes = append(notes, r.Why)
		}
	}
	return append(row, inert(human.Clean(strings.Join(append(notes, e.Warnings...), "; "))))
}

// csvNumber writes never as pandas, R and DuckDB read infinity. A spreadsheet keeps it as text.
func csvNumber(r metric.Reading) string {
	switch {
	case !r.HasValue():
		return ""
	case r.Value == result.Never:
		return "inf"
	}
	return number(r.Value)
}

// inert keeps a spreadsheet from running text as a formula. Where semicolons separate
// fields, as in much of Europe, a formula could also start after one.
func inert(text string) string {
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
