package parity

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/explain"
	"github.com/podstorm/podstorm/internal/parity/trial"
)

// answer is the engine's verdict, and the other preemptions that it finds as good.
type answer struct {
	trial.Verdict
	ties []trial.Preemption
}

func compare(t *testing.T, c *trial.Case, seen *tally) {
	t.Helper()
	judge := judgeAlone
	if c.Sequence {
		judge = judgeInSequence
	}
	answers := judge(t, c, admit(t, c))
	for i, want := range c.Verdicts {
		problem := difference(want, answers[i])
		if seen.add(c, i, problem == ""); problem != "" {
			t.Errorf("seed %d, %s, profile %s: %s", c.Seed, c.Probes[i].Name, c.Probes[i].Spec.SchedulerName, problem)
		}
	}
}

// admit applies Podstorm's own defaulting to the probes, which puts that to the test too.
func admit(t *testing.T, c *trial.Case) (pods []*corev1.Pod) {
	var classes []*schedulingv1.PriorityClass
	for _, object := range c.Objects {
		if class, ok := object.(*schedulingv1.PriorityClass); ok {
			classes = append(classes, class)
		}
	}
	for _, probe := range c.Probes {
		pod := probe.DeepCopy()
		pod.UID = types.UID(pod.Name)
		must(t, apidefaults.Priority(pod, slices.Values(classes)))
		apidefaults.Pod(pod)
		pods = append(pods, pod)
	}
	return pods
}

func judgeAlone(t *testing.T, c *trial.Case, pods []*corev1.Pod) []answer {
	verdicts, err := explain.Judge(c.Config, c.Objects, pods)
	must(t, err)
	answers := make([]answer, len(verdicts))
	for i, v := range verdicts {
		a := &answers[i]
		if a.Gated = v.Gate != ""; a.Gated {
			continue
		}
		a.Feasible, a.Scores, a.Message = v.Feasible, v.Scores, v.Message
		if p := v.Preemption; p != nil {
			a.Preemption = &trial.Preemption{Node: p.Node, Victims: p.Victims}
			for _, tie := range p.Ties {
				a.ties = append(a.ties, trial.Preemption{Node: tie.Node, Victims: tie.Victims})
			}
		}
	}
	return answers
}

// difference returns the first thing on which the two differ, or nothing.
func difference(want trial.Verdict, got answer) string {
	differs := func(what string, want, got any) string {
		return fmt.Sprintf("%s\nkube-scheduler: %v\nengine:         %v", what, want, got)
	}
	switch {
	case want.Gated != got.Gated:
		return differs("gated", want.Gated, got.Gated)
	case len(without(want.Feasible, got.Feasible))+len(without(got.Feasible, want.Feasible)) > 0:
		return differs("nodes feasible for one only", without(want.Feasible, got.Feasible), without(got.Feasible, want.Feasible)) + "\n" + want.Message + got.Message
	case want.Message != got.Message:
		return differs("message", want.Message, got.Message)
	case want.Examined != got.Examined:
		return differs("nodes examined", want.Examined, got.Examined)
	case !samePreemption(want.Preemption, got):
		return differs("preemption", want.Preemption, fmt.Sprint(got.Preemption, " or ", got.ties))
	}
	for _, node := range want.Feasible {
		scores := maps.Clone(got.Scores[node])
		maps.DeleteFunc(scores, func(_ string, score int64) bool { return score == 0 })
		if !maps.Equal(want.Scores[node], scores) {
			return differs("scores of "+node, want.Scores[node], scores)
		}
	}
	if got.Node != "" && (!slices.Contains(want.Feasible, got.Node) || total(want.Scores[got.Node]) != total(want.Scores[want.Node])) {
		return differs("chosen nodes do not tie", want.Node, got.Node)
	}
	return ""
}

func samePreemption(want *trial.Preemption, got answer) bool {
	if want == nil || got.Preemption == nil {
		return want == got.Preemption
	}
	return slices.ContainsFunc(append([]trial.Preemption{*got.Preemption}, got.ties...), func(p trial.Preemption) bool {
		return p.Node == want.Node && slices.Equal(slices.Sorted(slices.Values(p.Victims)), want.Victims)
	})
}

func without(nodes, others []string) []string {
	return slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return slices.Contains(others, node) })
}

func total(scores map[string]int64) (sum int64) {
	for _, score := range scores {
		sum += score
	}
	return sum
}

func TestEachDifferenceIsSeen(t *testing.T) {
	verdict := func() trial.Verdict {
		return trial.Verdict{
			Feasible: []string{"a", "b", "c"}, Node: "a", Examined: 4,
			Scores:     map[string]map[string]int64{"a": {"P": 2}, "b": {"P": 1, "Q": 1}},
			Preemption: &trial.Preemption{Node: "a", Victims: []string{"x", "y"}},
		}
	}
	for name, c := range map[string]struct {
		change  func(*answer)
		differs bool
	}{
		"tied node":       {func(a *answer) { a.Node = "b" }, false},
		"zero score":      {func(a *answer) { a.Scores["a"]["Q"] = 0 }, false},
		"tied preemption": {func(a *answer) { a.ties, a.Preemption = append(a.ties, *a.Preemption), &trial.Preemption{Node: "b"} }, false},
		"gate":            {func(a *answer) { a.Gated = true }, true},
		"missing node":    {func(a *answer) { a.Feasible = a.Feasible[:2] }, true},
		"extra node":      {func(a *answer) { a.Feasible = append(a.Feasible, "d") }, true},
		"worse node":      {func(a *answer) { a.Node = "c" }, true},
		"same total":      {func(a *answer) { a.Scores["b"] = a.Scores["a"] }, true},
		"message":         {func(a *answer) { a.Message = "." }, true},
		"examined":        {func(a *answer) { a.Examined++ }, true},
		"no preemption":   {func(a *answer) { a.Preemption = nil }, true},
		"nominated node":  {func(a *answer) { a.Preemption.Node = "b" }, true},
		"victims":         {func(a *answer) { a.Preemption.Victims = []string{"x"} }, true},
	} {
		got := answer{Verdict: verdict()}
		c.change(&got)
		if problem := difference(verdict(), got); (problem != "") != c.differs {
			t.Errorf("%s: difference is %q", name, problem)
		}
	}
}
