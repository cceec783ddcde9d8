package export

import (
	"fmt"
	"io"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

var benchName = strings.NewReplacer(" ", "_", "/", "_", "=", "_")

// Bench writes Go benchmark text, with a line for each valid repeat, and returns what it left out.
func Bench(w io.Writer, f *result.Folder, settings []result.Setting) (leftOut []string, err error) {
	var out strings.Builder
	machine := f.Run.Machine
	fmt.Fprintf(&out, "goos: %s\ngoarch: %s\npkg: podstorm\ncpu: %s\n\n", human.Clean(machine.OS), human.Clean(machine.Arch), human.Machine(machine))
	for _, m := range metric.All() {
		if !m.EitherWay {
			fmt.Fprintf(&out, "Unit %s better=%s\n", benchUnit(m), map[bool]string{true: "higher", false: "lower"}[m.HigherIsBetter])
		}
	}
	out.WriteString("\n")

	omitted := omissionsOf(f)
	for _, s := range settings {
		name := "BenchmarkSchedule"
		for _, l := range usedLabels(f.Run, s.Point) {
			name += "/" + l.name + "=" + benchName.Replace(l.value)
		}
		metrics := benchMetrics(s, &omitted)
		for _, cell := range s.Valid {
			fmt.Fprintf(&out, "%s\t%d", name, cell.Pods.Offered)
			for _, m := range metrics {
				value := m.OfCell(cell).Value
				if m.Unit == metric.Milliseconds {
					value /= 1000
				}
				fmt.Fprintf(&out, "\t%s %s", number(value), benchUnit(m))
			}
			out.WriteString("\n")
		}
	}
	_, err = io.WriteString(w, out.String())
	return omitted, err
}

// benchMetrics keeps those that every valid repeat has as a plain number, so that the lucky repeats never stand for the setting.
func benchMetrics(s result.Setting, omitted *omissions) (metrics []metric.Metric) {
	for _, m := range metric.All() {
		inAll := true
		for _, cell := range s.Valid {
			inAll = inAll && omitted.admits(m, s.Point, m.OfCell(cell))
		}
		if inAll {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// benchUnit names times in seconds, which benchstat scales by itself.
func benchUnit(m metric.Metric) string {
	switch m.Unit {
	case metric.Milliseconds:
		return m.Name + "-sec"
	case metric.PerSecond:
		return string(m.Unit)
	default:
		return m.Name
	}
}
