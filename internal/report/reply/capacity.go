package reply

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// WriteCapacity writes the answer of a run that has a Capacity, without its cells.
func WriteCapacity(w io.Writer, f *result.Folder) error {
	var out strings.Builder
	block.WriteAnswers(&out, capacityAnswers(f, nil)...)
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteCapacityJSON writes the same with every trial.
func WriteCapacityJSON(w io.Writer, f *result.Folder) error {
	a, err := capacity.Of(f.Run, f.Cells)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Verdict capacity.Verdict `json:"verdict"`
		Folder  string           `json:"folder"`
		*result.Capacity
		capacity.Answer
	}{a.Verdict(), f.Dir, f.Run.Capacity, a})
}

var capacityOutcomes = map[capacity.Verdict]block.Outcome{capacity.None: block.Failed, capacity.Undecided: block.Inconclusive}

func capacityAnswers(f *result.Folder, _ []result.Setting) []block.Answer {
	if f.Run.Capacity == nil {
		return nil
	}
	a, err := capacity.Of(f.Run, f.Cells)
	if err != nil {
		return []block.Answer{{Topic: "Capacity", Outcome: block.Inconclusive, Headline: human.Sentence(err.Error())}}
	}
	return []block.Answer{{
		Topic: "Capacity", Outcome: capacityOutcomes[a.Verdict()], Headline: capacityHeadline(a),
		Tables: []block.Table{capacityTable(a)}, Notes: capacityNotes(f.Run, a),
	}}
}

func capacityHeadline(a capacity.Answer) string {
	count := func(verdict capacity.Verdict) int {
		return len(slices.DeleteFunc(slices.Clone(a.Settings), func(s capacity.Setting) bool { return s.Verdict != verdict }))
	}
	where := func(verdict capacity.Verdict) string {
		if len(a.Settings) == 1 {
			return "for " + capacitySetting(a.Settings[0])
		}
		return fmt.Sprintf("at %d of %s", count(verdict), human.Plural(len(a.Settings), "setting"))
	}
	switch verdict := a.Verdict(); verdict {
	case capacity.None:
		return fmt.Sprintf("No rate tried holds %s %s.", a.Objective, where(verdict))
	case capacity.Undecided:
		return fmt.Sprintf("The highest rate that holds %s is undecided %s.", a.Objective, where(verdict))
	default:
	}
	lowest := slices.MinFunc(a.Settings, func(x, y capacity.Setting) int { return int(100 * (x.Low - y.Low)) })
	text := fmt.Sprintf("%s pods/s hold %s for %s", capacityRange(lowest), a.Objective, capacitySetting(lowest))
	if len(a.Settings) > 1 {
		text += fmt.Sprintf(", the lowest of %d settings", len(a.Settings))
	}
	if a.UpperBound {
		text += "; this is on fakeapi, so an upper bound for a real control plane"
	}
	return human.Sentence(text)
}

func capacitySetting(s capacity.Setting) string {
	cluster := human.Plural(s.Point.Nodes, "node")
	if s.ResidentPods > 0 {
		cluster += " with " + human.Plural(s.ResidentPods, "resident pod")
	}
	return fmt.Sprintf("%s at %s, scoring %s", human.Scheduler(s.Point), cluster, human.Percentage(s.Point.Percentage))
}

func capacityRange(s capacity.Setting) string {
	low, high := human.Exact(s.Low), human.Exact(s.High)
	switch {
	case s.Verdict == capacity.Found:
		return low + " to " + high
	case s.Verdict == capacity.AtLeast:
		return "at least " + low
	case s.Verdict == capacity.None:
		return "none from " + high + " up"
	case s.Low > 0:
		return "undecided, over " + low
	case s.High > 0:
		return "undecided, under " + high
	}
	return "undecided"
}

func capacityTable(a capacity.Answer) block.Table {
	title := "Sustained arrival rate that holds " + a.Objective.String()
	if a.UpperBound {
		title += " (on fakeapi: an upper bound for a real control plane)"
	}
	caption := fmt.Sprintf("The capacity is the rate at which half of all trials hold. At least %s of searches give bounds that enclose it; plan with the lower one.", human.Share(a.Confidence))
	return block.Tabulate(title, caption, []block.Column[capacity.Setting]{
		block.Words("scheduler", func(s capacity.Setting) string { return human.Scheduler(s.Point) }),
		block.Figures("nodes", func(s capacity.Setting) string { return human.Count(s.Point.Nodes) }),
		block.Figures("percentage", func(s capacity.Setting) string { return human.Percentage(s.Point.Percentage) }),
		block.Figures("pods/s", capacityRange),
		block.Figures("trials", func(s capacity.Setting) string { return human.Count(len(s.Trials)) }),
		block.Words("limited by", func(s capacity.Setting) string { return s.Limit.Label() }),
	}, a.Settings)
}

func capacityNotes(run result.Run, a capacity.Answer) (notes []string) {
	var reasons []string
	settings := map[string][]capacity.Setting{}
	for _, s := range a.Settings {
		if s.Why == "" {
			continue
		}
		if settings[s.Why] = append(settings[s.Why], s); len(settings[s.Why]) == 1 {
			reasons = append(reasons, s.Why)
		}
	}
	for _, why := range reasons {
		first := settings[why][0]
		where := capacitySetting(first)
		if more := len(settings[why]) - 1; more > 0 {
			where += " and " + human.Plural(more, "more setting")
		}
		notes = append(notes, fmt.Sprintf("For %s: %s.", where, why))
	}
	q := run.Capacity
	notes = append(notes, fmt.Sprintf("A trial offers pods for %s s, and at least %s, while as many leave. It holds if it meets the objective, binds every pod and its backlog does not grow.",
		human.Exact(q.TrialSeconds), human.Plural(q.TrialPods, "pod")))
	if slices.ContainsFunc(a.Settings, func(s capacity.Setting) bool { return s.Point.Fullness == 0 }) {
		residents := "the pods of load.warmup"
		if q.WarmupPods > 0 {
			residents = human.Plural(q.WarmupPods, "resident pod")
		}
		notes = append(notes, "Without a fullness, the cluster holds only "+residents+" and any of cluster.placed. A fuller one may be slower: set --fullness or load.warmup.")
	}
	for _, warning := range run.Warnings {
		notes = append(notes, "Warning: "+human.Sentence(warning))
	}
	return notes
}
