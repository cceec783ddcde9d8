package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// absent stands for a figure that was not measured.
const absent = "–"

type settingColumn = block.Column[result.Setting]

// tableGroups splits settings into those that share a variant and a rate.
func tableGroups(settings []result.Setting) [][]result.Setting {
	return runsOf(settings, func(a, b result.Setting) bool { return sameTable(a.Point, b.Point) })
}

func sameTable(a, b sweep.Point) bool { return a.Variant() == b.Variant() && a.Rate == b.Rate }

func runsOf(settings []result.Setting, alike func(a, b result.Setting) bool) (runs [][]result.Setting) {
	for i, s := range settings {
		if i == 0 || !alike(settings[i-1], s) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], s)
	}
	return runs
}

// trialTables has one table for each variant of a capacity search, which tries too many rates for a table each.
func trialTables(settings []result.Setting, cite func(footnote string) int) (tables []block.Table) {
	columns := slices.Concat(placeColumns(), []settingColumn{block.Figures("offered", func(s result.Setting) string { return s.Rate.String() })},
		latencyColumns(), []settingColumn{notesColumn(cite)})
	for _, group := range runsOf(settings, func(a, b result.Setting) bool { return a.Variant() == b.Variant() }) {
		slices.SortStableFunc(group, func(a, b result.Setting) int { return cmp.Or(a.Nodes-b.Nodes, a.Percentage-b.Percentage) })
		tables = append(tables, block.Tabulate(human.Scheduler(group[0].Point)+" at each rate tried", "", columns, group))
	}
	return tables
}

func notesColumn(cite func(footnote string) int) settingColumn {
	return block.Words("notes", func(s result.Setting) string { return notesOn(s, cite) })
}

// resultsTable has a row for each of settings, which share a scheduler and a rate.
func resultsTable(settings []result.Setting, cite func(footnote string) int) block.Table {
	first := settings[0]
	title, measures := human.Scheduler(first.Point)+" at "+human.Rate(first.Rate), latencyColumns()
	if first.Rate == sweep.Max {
		title, measures = title+": throughput only", throughputColumns()
	}
	return block.Tabulate(title, "", slices.Concat(placeColumns(), measures, []settingColumn{notesColumn(cite)}), settings)
}

func placeColumns() []settingColumn {
	return []settingColumn{
		block.Figures("nodes", func(s result.Setting) string { return human.Count(s.Nodes) }),
		block.Figures("to score", func(s result.Setting) string { return human.Percentage(s.Percentage) }),
		block.Figures("sought", func(s result.Setting) string { return human.Count(s.NodesSought) }),
		block.Figures("examined", func(s result.Setting) string {
			if s.NodesExamined == nil {
				return absent
			}
			return human.Exact(math.Round(*s.NodesExamined))
		}),
		block.Figures("cycle", func(s result.Setting) string {
			if mean, known := s.CycleMs(); known {
				return human.Latency(mean)
			}
			if mean, known := reportedCycleMs(s); known {
				return "~" + human.Latency(mean)
			}
			return absent
		}),
		block.Figures("runs", func(s result.Setting) string {
			if len(s.Valid) < s.Planned {
				return fmt.Sprintf("%d/%d", len(s.Valid), s.Planned)
			}
			return human.Count(s.Planned)
		}),
	}
}

func throughputColumns() []settingColumn {
	return []settingColumn{
		measured("pods bound", func(s result.Setting) string { return human.Count(s.Pods.Bound) }),
		block.Figures("nodes used", nodesUsed),
		podsPerSecond(),
		spread("pods/s range", human.Figure, func(s result.Setting) result.Range { return s.PodsPerSecondRange }),
		p99IfAny("bound to Running p99", func(s result.Setting) *result.Latency { return s.KubeletMs }),
	}
}

func latencyColumns() []settingColumn {
	return []settingColumn{
		podsPerSecond(),
		latency("p50", func(l result.Latency) float64 { return l.P50 }),
		latency("p99", func(l result.Latency) float64 { return l.P99 }),
		spread("p99 range", human.Latency, func(s result.Setting) result.Range { return s.P99RangeMs }),
		latency("max", func(l result.Latency) float64 { return l.Max }),
		p99IfAny("start-up p99", func(s result.Setting) *result.Latency { return s.StartupMs }),
	}
}

func p99IfAny(name string, pick func(result.Setting) *result.Latency) settingColumn {
	return block.Figures(name, func(s result.Setting) string {
		if l := pick(s); l != nil {
			return human.Latency(l.P99)
		}
		return ""
	})
}

// reportedCycleMs is the mean over repeats, if each has it.
func reportedCycleMs(s result.Setting) (mean float64, known bool) {
	for _, cell := range s.Valid {
		if cell.Reported == nil {
			return 0, false
		}
		mean += cell.Reported.CycleMs / float64(len(s.Valid))
	}
	return mean, len(s.Valid) > 0
}

// nodesUsed is the mean, or empty in a result that lacks the figure.
func nodesUsed(s result.Setting) string {
	total := 0
	for _, cell := range s.Valid {
		total += cell.NodesUsed
	}
	if total == 0 {
		return ""
	}
	return human.Exact(math.Round(float64(total) / float64(len(s.Valid))))
}

func podsPerSecond() settingColumn {
	return measured("pods/s", func(s result.Setting) string { return human.Figure(s.PodsPerSecond) })
}

func measured(name string, text func(result.Setting) string) settingColumn {
	return block.Figures(name, func(s result.Setting) string {
		if len(s.Valid) == 0 {
			return absent
		}
		return text(s)
	})
}

func latency(name string, pick func(result.Latency) float64) settingColumn {
	return block.Figures(name, func(s result.Setting) string {
		if s.LatencyMs == nil {
			return absent
		}
		return human.Latency(pick(*s.LatencyMs))
	})
}

func spread(name string, format func(float64) string, pick func(result.Setting) result.Range) settingColumn {
	return block.Figures(name, func(s result.Setting) string {
		if r := pick(s); len(s.Valid) > 1 && r != (result.Range{}) {
			return human.Span(format(r.Low), format(r.High))
		}
		return ""
	})
}

// notesOn spells out what changes the meaning of a row, and numbers its footnotes.
func notesOn(s result.Setting, cite func(footnote string) int) string {
	cited := map[int]bool{}
	for _, footnote := range footnotes(s) {
		cited[cite(footnote)] = true
	}
	var marks []string
	for _, number := range slices.Sorted(maps.Keys(cited)) {
		marks = append(marks, strconv.Itoa(number))
	}
	if len(marks) == 0 {
		return ""
	}
	list := "[" + strings.Join(marks, ",") + "]"
	switch {
	case len(s.Valid) == 0:
		return "invalid " + list
	case overloaded(s):
		return "saturated " + list
	}
	return list
}
