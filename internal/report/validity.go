package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// mostItems bounds a list on the page.
const mostItems = 8

// trustCard says whether the figures count, and what to keep in mind about them.
func trustCard(f *result.Folder, settings []result.Setting, alerts []string) page.Card {
	valid, planned := count(f.Cells, func(c result.Cell) bool { return c.Valid }), len(f.Run.Planned)
	card := page.Card{
		Tone: page.Good, Badge: "Valid", Topic: "Measurement", Notes: slices.Clone(alerts),
		Headline: fmt.Sprintf("%s of %s passed the audit and the checks on the harness.", human.Count(valid), human.Plural(planned, "cell")),
	}
	switch {
	case valid == 0:
		card.Tone, card.Badge = page.Bad, "Not valid"
	case valid < planned || len(f.Problems) > 0:
		card.Tone, card.Badge = page.Doubtful, "Partly valid"
	}
	note := func(text string, applies func(result.Setting) bool) {
		switch n := count(settings, func(s result.Setting) bool { return len(s.Valid) > 0 && applies(s) }); {
		case n > 0 && len(settings) == 1:
			card.Notes = append(card.Notes, text+".")
		case n > 0:
			card.Notes = append(card.Notes, fmt.Sprintf("%s (%s of %s).", text, human.Count(n), human.Plural(len(settings), "setting")))
		}
	}
	note("Warnings: see Validity", func(s result.Setting) bool {
		return slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return len(c.Warnings) > 0 })
	})
	note("Violations, as expected with the check of bindings off", func(s result.Setting) bool { return s.Violations > 0 })
	note("Some pods were never bound", func(s result.Setting) bool { return s.Pods.Bound < s.Pods.Offered })
	note("Faults were brought about on purpose", func(s result.Setting) bool { return len(faultsOf(s)) > 0 })
	note("The cluster changed on purpose, which the storm's figures include", func(s result.Setting) bool {
		return slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return c.Moving.Eventful() })
	})
	if isStudy(f.Run) {
		return card // Its answer weighs the rest.
	}
	note("A single run, so differences may be noise", func(s result.Setting) bool { return len(s.Valid) == 1 })
	note("Saturated, so latency measures the backlog", overloaded)
	note("Too few samples for a p99", func(s result.Setting) bool { return sampleNotes(s) != nil })
	note("Something other than the scheduling cycle set the rate", func(s result.Setting) bool {
		_, elsewhere := s.RateSetElsewhere()
		return elsewhere
	})
	return card
}

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// remarks gathers the cells that the same thing is said of.
type remarks []remark

type remark struct {
	label, text string
	cells       []sweep.Point
	pods        int
}

func (r *remarks) add(label, text string, cell result.Cell, pods int) {
	i := slices.IndexFunc(*r, func(other remark) bool { return other.label == label && other.text == text })
	if i < 0 {
		i, *r = len(*r), append(*r, remark{label: label, text: text})
	}
	(*r)[i].cells, (*r)[i].pods = append((*r)[i].cells, cell.Point), (*r)[i].pods+pods
}

func (r remarks) items(most int) []page.Item {
	var items []page.Item
	for _, one := range r[:min(len(r), most)] {
		place := one.cells[0].Label()
		if len(one.cells) > 1 {
			place = human.Plural(len(one.cells), "cell") + ", such as " + place
		}
		if one.pods > 0 {
			place = human.Plural(one.pods, "pod") + " in " + place
		}
		items = append(items, item(one.label+": "+place, one.text))
	}
	if more := len(r) - most; more > 0 {
		items = append(items, item(human.Count(more)+" more", "report show -o json has all."))
	}
	return items
}

func invalidRemarks(cells []result.Cell) (invalid remarks) {
	for _, cell := range cells {
		if !cell.Valid {
			invalid.add("Invalid", whyInvalid(cell), cell, 0)
		}
	}
	return invalid
}

func validityItems(f *result.Folder) []page.Item {
	var warnings remarks
	for _, cell := range f.Cells {
		for _, warning := range cell.Warnings {
			warnings.add("Warning", human.Sentence(warning), cell, 0)
		}
	}
	return slices.Concat(invalidRemarks(f.Cells).items(mostItems), warnings.items(mostItems))
}

// pendingItems includes invalid cells, since pods that wait can be what made them so.
func pendingItems(cells []result.Cell) []page.Item {
	var waiting remarks
	for _, cell := range cells {
		qualifier := ""
		if !cell.Valid {
			qualifier = " (invalid, and in no figure)"
		}
		for _, group := range cell.Waiting {
			label := "Workload " + group.Workload
			if group.Expected {
				label += ", as the profile expects"
			}
			waiting.add(label+qualifier, human.Sentence(group.Reason), cell, group.Pods)
		}
		if cell.Pods.Pending > 0 {
			waiting.add("No verdict"+qualifier, "When the cell ended, the scheduler had neither bound nor refused them.", cell, cell.Pods.Pending)
		}
	}
	slices.SortStableFunc(waiting, func(a, b remark) int { return cmp.Compare(b.pods, a.pods) })
	return waiting.items(mostItems)
}
