package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// conflictsTable compares the settings of a run in which workers compete. Without such a setting it has no rows.
func conflictsTable(settings []result.Setting) block.Table {
	if !slices.ContainsFunc(settings, func(s result.Setting) bool { return s.Workers > 1 }) {
		return block.Table{}
	}
	// A column of a setting is left out if all rows agree, since the tables above name it.
	ifVaried := func(c settingColumn) settingColumn {
		if !slices.ContainsFunc(settings, func(s result.Setting) bool { return c.Text(s) != c.Text(settings[0]) }) {
			c.Text = func(result.Setting) string { return "" }
		}
		return c
	}
	const caption = "Conflicts are bindings that the API server refused, totalled over the valid runs. Each wastes a scheduling cycle: " +
		"wasted is their share of the cycles that chose a node. Violations are counted where the check is off, any warm-up included."
	return block.Tabulate("Conflicts", caption, []settingColumn{
		ifVaried(block.Words("scheduler", func(s result.Setting) string { return strings.TrimSpace(s.Scheduler + " " + s.Config) })),
		ifVaried(block.Figures("nodes", func(s result.Setting) string { return human.Count(s.Nodes) })),
		ifVaried(block.Figures("to score", func(s result.Setting) string { return human.Percentage(s.Percentage) })),
		ifVaried(block.Figures("rate", func(s result.Setting) string { return s.Rate.String() })),
		block.Figures("workers", func(s result.Setting) string { return human.Count(s.Workers) }),
		block.Words("conditions", func(s result.Setting) string { return strings.Join(s.Conditions(), ", ") }),
		podsPerSecond(),
		block.Figures("conflicts", func(s result.Setting) string { return ofConflicts(s, s.Conflicts, human.Count[int]) }),
		block.Figures("per binding", func(s result.Setting) string { return ofConflicts(s, s.ConflictsPerBinding, human.Ratio) }),
		block.Figures("wasted", func(s result.Setting) string { return ofConflicts(s, s.WastedCycleShare, human.Ratio) }),
		block.Figures("violations", func(s result.Setting) string {
			if len(s.Valid) == 0 || !s.ExpectsViolations() {
				return ""
			}
			return human.Count(s.Violations)
		}),
		block.Words("causes", func(s result.Setting) string { return causes(s.ConflictsByCause) }),
	}, settings)
}

func ofConflicts[N int | float64](s result.Setting, figure *N, format func(N) string) string {
	switch {
	case figure == nil:
		return absent
	case s.ConflictsAtLeast:
		return "≥" + format(*figure)
	}
	return format(*figure)
}

// causes lists the most frequent first.
func causes(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = name + " " + human.Count(counts[name])
	}
	return strings.Join(names, ", ")
}

func conflictNotes(s result.Setting) (notes []string) {
	if s.Workers == 1 && s.Conflicts != nil && *s.Conflicts > 0 {
		notes = append(notes, fmt.Sprintf("Refused as conflicts: %s.", human.Plural(*s.Conflicts, "binding")))
	}
	if s.ConflictsAtLeast && (s.Workers > 1 || len(notes) > 0) {
		notes = append(notes, "The count of conflicts is a lower bound: fakeapi was restarted, and lost what it had counted.")
	}
	if i := slices.IndexFunc(s.Valid, func(c result.Cell) bool { return len(c.Findings) > 0 }); i >= 0 {
		notes = append(notes, fmt.Sprintf("With the check off, the audit found %s, such as %s", human.Plural(s.Violations, "violation"), human.Sentence(s.Valid[i].Findings[0])))
	}
	return notes
}
