package report

import (
	"math"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// qualityRow has a nil quality if the setting was not judged.
type qualityRow struct {
	result.Setting
	quality *result.Quality
}

type qualityColumn = block.Column[qualityRow]

// qualityTables has a table for each scheduler and rate, in which each size ends with its highest percentage.
func qualityTables(settings []result.Setting) (tables []block.Table) {
	explained := false
	for len(settings) > 0 {
		var rows []qualityRow
		for first := settings[0].Point; len(settings) > 0 && settings[0].Variant() == first.Variant() && settings[0].Rate == first.Rate; settings = settings[1:] {
			rows = append(rows, qualityRow{settings[0], settings[0].Quality()})
		}
		if slices.ContainsFunc(rows, func(r qualityRow) bool { return r.quality != nil }) {
			title := "Placement by " + human.Scheduler(rows[0].Point) + " at " + human.Rate(rows[0].Rate)
			scored := slices.ContainsFunc(rows, func(r qualityRow) bool { return r.quality != nil && r.quality.Choices != nil })
			tables = append(tables, block.Tabulate(title, qualityCaption(rows, scored && !explained), qualityColumns(rows), rows))
			explained = explained || scored
		}
	}
	return tables
}

func qualityCaption(rows []qualityRow, explain bool) string {
	var sentences []string
	if explain {
		sentences = append(sentences, "Lost is the mean score by which a sampled pod's node fell short of the best of all, in points and as a share of that best.")
	}
	if explain && slices.ContainsFunc(rows, func(r qualityRow) bool { return r.Percentage == 100 }) {
		sentences = append(sentences, "What the 100% row loses is not due to sampling.")
	}
	for _, row := range rows {
		if row.quality == nil {
			continue
		}
		for _, caveat := range row.quality.Caveats {
			if sentence := human.Clean(human.Sentence("Caution: " + caveat)); !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return strings.Join(sentences, " ")
}

func qualityColumns(rows []qualityRow) []qualityColumn {
	// A figure is left out if no row has it. An optional one also if it is zero in all.
	figure := func(name string, format func(float64) string, optional bool, read func(*result.Quality) (float64, bool)) qualityColumn {
		valueOf := func(r qualityRow) (float64, bool) {
			if r.quality == nil {
				return 0, false
			}
			return read(r.quality)
		}
		shown := slices.ContainsFunc(rows, func(r qualityRow) bool {
			value, known := valueOf(r)
			return known && (value != 0 || !optional)
		})
		return block.Figures(name, func(r qualityRow) string {
			switch value, known := valueOf(r); {
			case !shown:
				return ""
			case known:
				return format(value)
			}
			return absent
		})
	}
	choice := func(name string, format func(float64) string, read func(*result.Choices) (float64, bool)) qualityColumn {
		return figure(name, format, false, func(q *result.Quality) (float64, bool) {
			if q.Choices == nil {
				return 0, false
			}
			return read(q.Choices)
		})
	}
	stranded := func(label, resource string) qualityColumn {
		return figure("stranded "+label, human.Ratio, true, func(q *result.Quality) (float64, bool) {
			use, known := q.Resource(resource)
			return use.Stranded, known
		})
	}
	tenths := func(v float64) string { return human.Exact(math.Round(10*v) / 10) }
	return []qualityColumn{
		block.Figures("nodes", func(r qualityRow) string { return human.Count(r.Nodes) }),
		block.Figures("to score", func(r qualityRow) string { return human.Percentage(r.Percentage) }),
		choice("lost", human.Figure, func(c *result.Choices) (float64, bool) { return c.ScoreLost, true }),
		choice("of best", human.Ratio, func(c *result.Choices) (float64, bool) { return c.ScoreLostShare, true }),
		choice("best node", human.Share, func(c *result.Choices) (float64, bool) { return c.BestNodeShare, true }),
		choice("prefs missed", human.Ratio, (*result.Choices).MissedShare),
		figure("used", human.Exact, false, func(q *result.Quality) (float64, bool) { return math.Round(q.NodesUsed), true }),
		figure("CPU spread", human.Ratio, true, func(q *result.Quality) (float64, bool) {
			use, known := q.Resource(result.CPU)
			return use.Spread, known
		}),
		stranded("CPU", result.CPU), stranded("memory", result.Memory), stranded("GPUs", result.GPU),
		figure("zone skew", tenths, false, func(q *result.Quality) (float64, bool) {
			zone, _ := q.WorstSkew()
			return ptr.Deref(zone, 0), zone != nil
		}),
		figure("host skew", tenths, false, func(q *result.Quality) (float64, bool) {
			_, host := q.WorstSkew()
			return ptr.Deref(host, 0), host != nil
		}),
	}
}
