package plots

import (
	"fmt"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	defaultNote   = "The default percentage adapts to cluster size."
	saturatedNote = "Saturated: pods arrived faster than they were bound."
	cappedNote    = "At some points the scheduling cycle did not set the rate: the report names what did."
	neverNote     = "Never: the percentile falls among pods that were not bound."
)

// runCaveats go on every slide, since a slide travels without its report.
func runCaveats(run result.Run, settings []result.Setting) []string {
	var notes []string
	present, warned := 0, 0
	var example string
	for _, s := range settings {
		present += len(s.Valid) + len(s.Invalid)
		for _, cell := range s.Valid {
			if len(cell.Warnings) > 0 {
				warned, example = warned+1, cell.Warnings[0]
			}
		}
	}
	if present < len(run.Planned) {
		notes = append(notes, fmt.Sprintf("Incomplete run: %s of %s.", human.Count(present), human.Plural(len(run.Planned), "cell")))
	}
	if len(run.Warnings) > 0 {
		notes = append(notes, noteType.shorten("Warning: "+human.Clean(human.Sentence(run.Warnings[0])), slideWidth))
	}
	if more := len(run.Warnings) - 1; more > 0 {
		notes = append(notes, "The report has "+human.Plural(more, "more warning")+".")
	}
	if warned > 0 {
		text := fmt.Sprintf("Warnings on %s of %s, such as: ", human.Count(warned), human.Plural(present, "cell"))
		notes = append(notes, noteType.shorten(text+human.Clean(human.Sentence(example)), slideWidth))
	}
	return notes
}

// repeatsNote says how many runs stand behind each point, and how they were combined.
func (c sweepChart) repeatsNote() string {
	fewest, most := 0, 0
	for _, l := range c.lines {
		for _, d := range where(l.dots, func(d dot) bool { return d.measured }) {
			if fewest == 0 || d.repeats < fewest {
				fewest = d.repeats
			}
			most = max(most, d.repeats)
		}
	}
	if most == 1 {
		return "Each point is a single run, so differences may be noise."
	}
	return fmt.Sprintf("Each point is %s %s runs.", c.metric.combined, human.Span(human.Count(fewest), human.Count(most)))
}

func (c sweepChart) notes() []string {
	notes := []string{c.repeatsNote()}
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(c.x.hasDefault() || c.across.hasDefault(), defaultNote)
	note(c.has(isSaturated), saturatedNote)
	note(c.has(func(d dot) bool { return d.capped }), cappedNote)
	note(c.has(func(d dot) bool { return d.spread.High == result.Never }), neverNote)
	note(c.has(func(d dot) bool { return d.starred }), c.metric.starred)
	return notes
}

func thinned(all, shown dimension) []string {
	if len(shown.values) == len(all.values) {
		return nil
	}
	return []string{fmt.Sprintf("Shows %d of %d values of %s; the table has all.", len(shown.values), len(all.values), all.noun)}
}
