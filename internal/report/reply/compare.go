package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/compare"
	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/answers/stats"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

var comparisonOutcomes = map[compare.Verdict]block.Outcome{compare.Pass: block.Passed, compare.Regression: block.Failed, compare.Inconclusive: block.Inconclusive}

func comparisonAnswers(f *result.Folder, _ []result.Setting) []block.Answer {
	if f.Run.Comparison == nil {
		return nil
	}
	r, err := compare.Paired(f)
	if err != nil {
		return []block.Answer{{Topic: "Comparison", Outcome: block.Inconclusive, Headline: human.Sentence("run.json: " + err.Error())}}
	}
	return []block.Answer{comparisonAnswer(r)}
}

func comparisonAnswer(r compare.Result) block.Answer {
	rank := []compare.Verdict{compare.Regression, compare.Inconclusive, compare.Pass}
	checks := slices.SortedStableFunc(slices.Values(r.Checks), func(a, b compare.Check) int {
		return cmp.Compare(slices.Index(rank, a.Verdict), slices.Index(rank, b.Verdict))
	})
	a := block.Answer{Topic: "Comparison", Outcome: comparisonOutcomes[r.Verdict], Headline: comparisonHeadline(r, checks[0])}
	var reasons block.Footnotes
	a.Tables = []block.Table{block.Tabulate("New against base", "", []block.Column[compare.Check]{
		block.Words("verdict", func(c compare.Check) string {
			if c.Verdict != compare.Inconclusive {
				return string(c.Verdict)
			}
			return fmt.Sprintf("undecided [%d]", reasons.Cite(undecidedBecause(r, c)))
		}),
		block.Words("figure", func(c compare.Check) string { return c.Figure }),
		block.Figures("base", func(c compare.Check) string { return typicalValue(c, c.BaseValues) }),
		block.Figures("new", func(c compare.Check) string { return typicalValue(c, c.NewValues) }),
		block.Figures("change", func(c compare.Check) string { return signedChange(c.Change) }),
		block.Figures("interval", changeInterval),
		block.Figures(repeatNoun(r)+"s", func(c compare.Check) string { return human.Count(min(len(c.BaseValues), len(c.NewValues))) }),
		block.Words("setting", func(c compare.Check) string { return c.Label() }),
	}, checks)}
	a.Notes = append(a.Notes, reasons.Notes()...)
	a.Notes = append(a.Notes, comparisonNotes(r)...)
	return a
}

// comparisonHeadline speaks of the worst check.
func comparisonHeadline(r compare.Result, worst compare.Check) string {
	tolerance := human.Exact(100*r.Tolerance) + "%"
	var text string
	switch {
	case r.Verdict == compare.Regression:
		text = fmt.Sprintf("Regression. The new side is more than %s worse: %s changed by %s (%s)", tolerance, worst.Metric.Label, signedChange(worst.Change), changeInterval(worst))
	case r.Verdict == compare.Pass:
		var figures []string
		for _, c := range r.Checks {
			if !slices.Contains(figures, c.Metric.Label) {
				figures = append(figures, c.Metric.Label)
			}
		}
		text = fmt.Sprintf("Passed. A change for the worse of %s or more is ruled out for %s", tolerance, strings.Join(figures, " and "))
		if r.ClientLimited {
			text += ", at a rate that the client limit set"
		}
	case worst.Verdict == compare.Pass:
		text = "Inconclusive. The result has damaged or missing cells"
	default:
		text = "Inconclusive. " + human.Sentence(undecidedBecause(r, hardestCheck(r)))
		text = text[:len(text)-1]
	}
	if len(r.Differences) > 0 {
		text += ", but the runs differ in their machines or versions"
	}
	return text + "."
}

// hardestCheck is the undecided one that is farthest from a verdict.
func hardestCheck(r compare.Result) compare.Check {
	distance := func(c compare.Check) int {
		switch {
		case c.Verdict != compare.Inconclusive:
			return 0
		case c.Why != "":
			return stats.MostNeeded + 2
		}
		return cmp.Or(c.Needed, stats.MostNeeded+1)
	}
	return slices.MaxFunc(r.Checks, func(a, b compare.Check) int { return cmp.Compare(distance(a), distance(b)) })
}

func undecidedBecause(r compare.Result, c compare.Check) string {
	have, cure := human.Plural(min(len(c.BaseValues), len(c.NewValues)), repeatNoun(r)), "run both again with --repeats"
	switch {
	case c.Why != "":
		return c.Why
	case r.Paired && r.Verdict == compare.Regression:
		return "the comparison ended at the first regression"
	case c.Needed == 0:
		return fmt.Sprintf("the change is so near the tolerance that more than %s would be needed", human.Plural(stats.MostNeeded, repeatNoun(r)))
	case r.Paired:
		cure = "allow them with --budget and --repeats"
	}
	return fmt.Sprintf("%s cannot decide, and about %s are needed: %s", have, human.Count(c.Needed), cure)
}

func comparisonNotes(r compare.Result) []string {
	notes := []string{fmt.Sprintf("Base: %s. New: %s.", r.Base, r.New)}
	for _, difference := range r.Differences {
		notes = append(notes, "The runs differ in "+difference+". That alone can change the figures.")
	}
	for _, text := range slices.Concat(r.Warnings, r.Faults[:min(len(r.Faults), mostFaultsNamed)]) {
		notes = append(notes, "Warning: "+text+".")
	}
	if more := len(r.Faults) - mostFaultsNamed; more > 0 {
		notes = append(notes, fmt.Sprintf("And %s more: -o json lists them.", human.Count(more)))
	}
	risk := fmt.Sprintf("A false pass and a false regression each have a chance of at most %s%% over %s", human.Exact(100*compare.Risk), human.Plural(len(r.Checks), "check"))
	if r.Paired {
		return append(notes, risk+", however early the run stopped.")
	}
	return append(notes, risk+", unless the machine's speed changed between the runs. loadgen compare rules that out.")
}

func repeatNoun(r compare.Result) string {
	if r.Paired {
		return "pair"
	}
	return "repeat"
}

func typicalValue(c compare.Check, values []float64) string {
	if len(values) == 0 {
		return "–"
	}
	check := gate.Check{Value: new(compare.Typical(values))}
	check.Threshold.Metric = c.Metric
	return checkValue(check)
}

func signedChange(change *float64) string {
	if change == nil {
		return "–"
	}
	return fmt.Sprintf("%+.1f%%", 100**change)
}

func changeInterval(c compare.Check) string {
	const tooWideToRead = 100
	if c.Low == nil || *c.High > tooWideToRead {
		return "–"
	}
	return signedChange(c.Low) + " to " + signedChange(c.High)
}
