package plots

import (
	"fmt"
	"maps"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// mostRivals is as many long labels as a legend holds. More go on another slide.
const mostRivals = 6

const lowerBoundNote = "* A lower bound: fakeapi was restarted, and lost its counts."

var conflictsPerBinding = metric{
	slug: "conflicts", title: "Conflicts per binding", axis: "Refused bindings per 100 pods bound", tick: human.Exact, label: human.Figure,
	combined: "the total over", starred: lowerBoundNote,
	read: func(s result.Setting) (reading, bool) {
		return conflictsOf(s, func(c result.Cell) int { return *c.Conflicts })
	},
}

var violationsPerBinding = metric{
	slug: "violations", title: "Violations with the check off", axis: "Violations per 100 pods bound", tick: human.Exact, label: human.Figure,
	combined: "the total over",
	read: func(s result.Setting) (reading, bool) {
		return perHundred(s, func(c result.Cell) int { return c.Violations }), s.Unchecked && s.Pods.Bound > 0
	},
}

// perHundred relates a count to the pods bound, in all repeats together and in each.
func perHundred(s result.Setting, count func(result.Cell) int) (r reading) {
	var each []float64
	for _, cell := range s.Valid {
		if cell.Pods.Bound > 0 {
			r.value += 100 * float64(count(cell)) / float64(s.Pods.Bound)
			each = append(each, 100*float64(count(cell))/float64(cell.Pods.Bound))
		}
	}
	if each != nil {
		r.spread = result.Range{Low: slices.Min(each), High: slices.Max(each)}
	}
	return r
}

func conflictsOf(s result.Setting, count func(result.Cell) int) (reading, bool) {
	if s.ConflictsPerBinding == nil {
		return reading{}, false
	}
	r := perHundred(s, count)
	r.starred = s.ConflictsAtLeast
	return r, true
}

// rival is all of a setting but its workers: what a line holds constant.
func rival(p sweep.Point) sweep.Point {
	p.Workers, p.Repeat = 0, 0
	return p
}

// addConflicts draws figures against the number of workers, if any cell has several.
func (d *deck) addConflicts() {
	planned := d.all.run.Planned
	workers := dimension{
		slug: "workers", noun: "number of workers", caption: "Workers",
		of: func(p sweep.Point) int { return p.Workers }, label: human.Count[int], ordered: true,
	}.over(planned)
	most := slices.Max(append(workers.values, 1))
	if most == 1 {
		return
	}
	rates := distinct(planned, func(p sweep.Point) sweep.Rate { return p.Rate })
	for _, rate := range rates {
		rivals := distinct(where(planned, func(p sweep.Point) bool { return p.Rate == rate }), rival)
		common, labels := human.TellApart(rivals)
		for first := 0; first < len(rivals); first += mostRivals {
			v := atRate(d.all, rate, len(rates) > 1)
			v.facts = append(v.facts, common...)
			if first > 0 {
				v.suffix += fmt.Sprintf("-%d", first/mostRivals+1)
			}
			lines := dimension{
				of:    func(p sweep.Point) int { return slices.Index(rivals, rival(p)) },
				label: func(i int) string { return labels[i] },
			}.over(rivals[first:min(first+mostRivals, len(rivals))])
			metrics := []metric{conflictsPerBinding, throughput(rate), violationsPerBinding}
			if rate != sweep.Max {
				metrics = append(metrics, p99)
			}
			for _, m := range metrics {
				chart := newSweepChart(v, m, workers, lines)
				chart.hideSought = true
				d.add(chart.slide(v, m.title+" by "+workers.noun, thinned(workers, chart.x)))
			}
			d.add(causesSlide(v.narrow(human.Plural(most, "worker"), "", func(s result.Setting) bool { return s.Workers == most }), lines))
		}
	}
}

// causesSlide has a bar for each cause and setting of the view.
func causesSlide(v view, lines dimension) (slide, bool) {
	totals := map[string]int{}
	for _, s := range v.settings {
		for cause, count := range s.ConflictsByCause {
			totals[cause] += count
		}
	}
	causes := slices.Sorted(maps.Keys(totals))
	chart := sweepChart{
		metric: conflictsPerBinding, across: lines, hideSought: true,
		x: dimension{slug: "cause", caption: "Cause of refusal", label: func(i int) string { return human.Clean(causes[i]) }},
	}
	for i := range causes {
		chart.x.values = append(chart.x.values, i)
	}
	for _, s := range v.settings {
		i := slices.Index(lines.values, lines.of(s.Point))
		if i < 0 || len(s.ConflictsByCause) == 0 {
			continue
		}
		l := line{lines.label(lines.values[i]), pens[i], make([]dot, len(causes))}
		for j, cause := range causes {
			l.dots[j].repeats = len(s.Valid)
			l.dots[j].reading, l.dots[j].measured = conflictsOf(s, func(c result.Cell) int { return c.ConflictsByCause[cause] })
		}
		chart.lines = append(chart.lines, l)
	}
	return chart.slide(v, "Conflicts by cause", []string{"Settings without a conflict are left out."})
}
