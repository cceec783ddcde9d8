package reply

import (
	"strings"

	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/report/export"
	"github.com/podstorm/podstorm/internal/result"
)

// JUnitCases has a comparison's verdict, and each check of the gate. The thresholds must be known to parse.
func JUnitCases(f *result.Folder, settings []result.Setting) (cases []export.Case) {
	for _, a := range comparisonAnswers(f, settings) {
		var detail strings.Builder
		block.WriteAnswers(&detail, a)
		c := export.Case{Suite: "comparison", Name: "no regression", Verdict: gate.Inconclusive, Message: a.Headline, Detail: detail.String()}
		for verdict, o := range gateOutcomes {
			if o == a.Outcome {
				c.Verdict = verdict
			}
		}
		cases = append(cases, c)
	}
	thresholds, _ := Thresholds(f, nil)
	for _, c := range gate.Judge(f, settings, thresholds).Checks {
		name, clauses := c.Threshold.String(), []string{}
		if c.Setting != nil {
			name += " at " + checkSetting(c)
		}
		if c.Value != nil {
			clauses = append(clauses, "measured "+checkValue(c))
		}
		if c.Why != "" {
			clauses = append(clauses, c.Why)
		}
		cases = append(cases, export.Case{Suite: "thresholds", Name: name, Verdict: c.Verdict, Message: strings.Join(clauses, "; ")})
	}
	return cases
}
