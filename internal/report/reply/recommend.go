package reply

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// tuning is a run's advice, with all that its wording needs.
type tuning struct {
	folder   *result.Folder
	settings []result.Setting
	limits   recommend.Limits
	configs  recommend.Configs
	advice   []recommend.Advice
	// current is the user's word for the setting in use, if any.
	current *int
	// unreadable is why the run's configurations are unknown.
	unreadable error
}

func tune(f *result.Folder, settings []result.Setting, limits recommend.Limits, current *int) tuning {
	t := tuning{folder: f, settings: settings, limits: limits, current: current}
	t.configs, t.unreadable = recommend.ReadConfigs(f)
	t.advice = recommend.Advise(withUnfinished(f, settings), limits, func(config string) int {
		return *cmp.Or(current, new(t.configs.Percentage(config)))
	})
	return t
}

// withUnfinished adds the planned settings that have no cell, so that no answer passes over them.
func withUnfinished(f *result.Folder, settings []result.Setting) []result.Setting {
	all, have := slices.Clone(settings), map[sweep.Point]bool{}
	for _, s := range settings {
		have[s.Point] = true
	}
	for _, p := range f.Run.Planned {
		if p.Repeat = 0; !have[p] {
			all, have[p] = append(all, result.Setting{Point: p}), true
		}
	}
	return all
}

// recommendAnswers is the short form, under the default limits.
func recommendAnswers(f *result.Folder, settings []result.Setting) []block.Answer {
	if f.Run.Comparison != nil || f.Run.Capacity != nil || !sweepsPercentage(settings) {
		return nil
	}
	t := tune(f, settings, recommend.DefaultLimits(), nil)
	if !slices.ContainsFunc(t.advice, func(a recommend.Advice) bool { return a.Verdict != recommend.CannotTell }) {
		return nil // nobody asked
	}
	a := block.Answer{Topic: "Tuning", Headline: t.overview(), Notes: []string{t.limitsNote() + " For the evidence, other limits and what to do next, use report recommend."}}
	if slices.ContainsFunc(t.advice, func(a recommend.Advice) bool { return !t.isKubeScheduler(a) }) {
		a.Notes = append(a.Notes, "Speed holds only for the scheduler that was measured: these timings are no advice about kube-scheduler unless they are its own.")
	}
	if t.unreadable != nil {
		a.Notes = append(a.Notes, "profile.yaml cannot be read, so the current setting is taken to be the default.")
	}
	if len(t.advice) > 1 {
		a.Tables = []block.Table{block.Tabulate("percentageOfNodesToScore", "", []block.Column[recommend.Advice]{
			block.Words("scheduler", func(a recommend.Advice) string { return human.Scheduler(a.Point) }),
			block.Figures("nodes", func(a recommend.Advice) string { return human.Count(a.Nodes) }),
			block.Words("answer", adviceInBrief),
		}, t.advice)}
	}
	return []block.Answer{a}
}

// sweepsPercentage is false where only the configurations differ in it.
func sweepsPercentage(settings []result.Setting) bool {
	return slices.ContainsFunc(settings, func(s result.Setting) bool {
		return len(s.Valid) > 0 && s.Variant() == settings[0].Variant() && s.Percentage != settings[0].Percentage
	})
}

func (t tuning) overview() string {
	if len(t.advice) == 1 {
		return t.headline(t.advice[0])
	}
	count := map[recommend.Verdict]int{}
	for _, a := range t.advice {
		count[a.Verdict]++
	}
	var clauses []string
	for _, kind := range []struct {
		cases int
		words string
	}{
		{count[recommend.Change], "another percentage is better"},
		{count[recommend.Keep], "the current percentage should stay"},
		{count[recommend.RateLimited] + count[recommend.SmallCluster], "the percentage does not matter to speed"},
		{count[recommend.NoneMeets], "no percentage meets the limits"},
		{count[recommend.CannotTell], "the data cannot tell"},
	} {
		if kind.cases > 0 {
			clauses = append(clauses, fmt.Sprintf("%s in %d", kind.words, kind.cases))
		}
	}
	return fmt.Sprintf("Of %d cases, %s", len(t.advice), human.Sentence(clauses...))
}

func (t tuning) isKubeScheduler(a recommend.Advice) bool {
	return a.Scheduler == sweep.KubeScheduler ||
		slices.ContainsFunc(t.folder.Run.Binaries, func(b result.Binary) bool { return b.Scheduler == a.Scheduler })
}

// snippet is empty unless kube-scheduler itself was measured, and a setting chosen.
func (t tuning) snippet(a recommend.Advice) (string, error) {
	if a.Choice == nil || !t.isKubeScheduler(a) {
		return "", nil
	}
	return t.configs.Snippet(a.Config, a.Choice.Percentage)
}

func (t tuning) answer(a recommend.Advice) (block.Answer, error) {
	snippet, err := t.snippet(a)
	return block.Answer{Topic: "Tuning", Outcome: adviceOutcomes[a.Verdict], Headline: t.headline(a),
		Tables: []block.Table{t.evidence(a)}, Notes: t.notes(a), Snippet: snippet}, err
}

var adviceOutcomes = map[recommend.Verdict]block.Outcome{recommend.NoneMeets: block.Failed, recommend.CannotTell: block.Inconclusive}

// gaps names what keeps the run from being whole.
func (t tuning) gaps() (gaps []string) {
	invalid := len(slices.DeleteFunc(slices.Clone(t.folder.Cells), func(c result.Cell) bool { return c.Valid }))
	if invalid > 0 {
		gaps = append(gaps, "Invalid, and left out: "+human.Plural(invalid, "cell")+". report show says why.")
	}
	if missing := len(t.folder.Missing); missing > 0 {
		gaps = append(gaps, "Missing: "+human.Plural(missing, "cell")+". loadgen run --resume finishes the run.")
	}
	for _, problem := range t.folder.Problems {
		gaps = append(gaps, human.Clean("Left out: "+problem.Error()))
	}
	return gaps
}

// outcome is the worst of the answers. A run with gaps is never a yes.
func (t tuning) outcome() block.Outcome {
	has := func(v recommend.Verdict) bool {
		return slices.ContainsFunc(t.advice, func(a recommend.Advice) bool { return a.Verdict == v })
	}
	switch {
	case has(recommend.NoneMeets):
		return block.Failed
	case has(recommend.CannotTell) || len(t.gaps()) > 0:
		return block.Inconclusive
	}
	return block.Finding
}
