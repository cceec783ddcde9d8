package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const mostFaultsNamed = 5

var (
	gateOutcomes = map[gate.Verdict]block.Outcome{gate.Pass: block.Passed, gate.Fail: block.Failed, gate.Inconclusive: block.Inconclusive}
	checkWords   = map[gate.Verdict]string{gate.Pass: "met", gate.Fail: "MISSED", gate.Inconclusive: "undecided"}
)

func gateAnswers(f *result.Folder, settings []result.Setting) []block.Answer {
	thresholds, err := Thresholds(f, nil)
	switch {
	case err != nil:
		return []block.Answer{{Topic: "Gate", Outcome: block.Inconclusive, Headline: human.Sentence(err.Error())}}
	case len(thresholds) == 0:
		return nil
	}
	return []block.Answer{gateAnswer(gate.Judge(f, settings, thresholds))}
}

func gateAnswer(r gate.Result) block.Answer {
	a := block.Answer{Topic: "Gate", Outcome: gateOutcomes[r.Verdict], Headline: gateHeadline(r)}
	rank := []gate.Verdict{gate.Fail, gate.Inconclusive, gate.Pass}
	checks := slices.SortedStableFunc(slices.Values(r.Checks), func(a, b gate.Check) int {
		return cmp.Compare(slices.Index(rank, a.Verdict), slices.Index(rank, b.Verdict))
	})
	var reasons block.Footnotes
	a.Tables = []block.Table{block.Tabulate("Thresholds", "", []block.Column[gate.Check]{
		block.Words("verdict", func(c gate.Check) string {
			if c.Why == "" {
				return checkWords[c.Verdict]
			}
			return fmt.Sprintf("%s [%d]", checkWords[c.Verdict], reasons.Cite(c.Why))
		}),
		block.Words("threshold", func(c gate.Check) string { return c.Threshold.String() }),
		block.Figures("measured", checkValue),
		block.Words("setting", checkSetting),
	}, checks)}
	a.Notes = append(a.Notes, reasons.Notes()...)
	for _, t := range r.Skipped {
		a.Notes = append(a.Notes, fmt.Sprintf("%s was not checked at rate max, where latency measures only the backlog.", t))
	}
	for _, fault := range r.Faults[:min(len(r.Faults), mostFaultsNamed)] {
		a.Notes = append(a.Notes, human.Sentence(fault))
	}
	if more := len(r.Faults) - mostFaultsNamed; more > 0 {
		a.Notes = append(a.Notes, fmt.Sprintf("And %s more: -o json lists them.", human.Count(more)))
	}
	return a
}

func gateHeadline(r gate.Result) string {
	var counts []string
	for _, v := range []gate.Verdict{gate.Fail, gate.Inconclusive, gate.Pass} {
		if n := r.Count(v); n > 0 {
			counts = append(counts, human.Count(n)+" "+strings.ToLower(checkWords[v]))
		}
	}
	word := map[gate.Verdict]string{gate.Pass: "Passed", gate.Fail: "Failed", gate.Inconclusive: "Inconclusive"}[r.Verdict]
	clauses := []string{fmt.Sprintf("%s. Of %s, %s", word, human.Plural(len(r.Checks), "check"), strings.Join(counts, ", "))}
	if n := len(r.Faults); n > 0 {
		clauses = append(clauses, human.Plural(n, "cell")+" invalid, missing or damaged")
	}
	return human.Sentence(clauses...)
}

func checkValue(c gate.Check) string {
	if c.Value == nil {
		return "–"
	}
	switch v := *c.Value; c.Threshold.Metric.Unit {
	case metric.Milliseconds:
		return human.Latency(v)
	case metric.Share:
		return human.Ratio(v)
	default:
		if v == float64(int64(v)) {
			return human.Exact(v)
		}
		return human.Figure(v)
	}
}

func checkSetting(c gate.Check) string {
	if c.Setting == nil {
		return "none"
	}
	if c.Setting.Scheduler == sweep.Schedworker {
		// Label names every other scheduler.
		return c.Setting.Label() + ", " + sweep.Schedworker
	}
	return c.Setting.Label()
}
