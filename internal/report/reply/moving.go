package reply

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const mostNotes = 5

// finding is what one cell says on a topic. Of two, the one with the higher badness is worse.
type finding struct {
	headline string
	notes    []string
	badness  []float64
}

// movingAnswers speaks of the worst valid cell on each topic.
func movingAnswers(settings []result.Setting) (answers []block.Answer) {
	var points []sweep.Point
	var cells []*result.Moving
	for _, s := range settings {
		for _, cell := range s.Valid {
			if cell.Moving.Eventful() {
				points, cells = append(points, cell.Point), append(cells, cell.Moving)
			}
		}
	}
	_, labels := human.TellApart(points)
	topics := []struct {
		name string
		find func(*result.Moving) *finding
	}{{"Autoscaler", autoscaling}, {"Disruption", disruption}, {"Spread", drift}}
	// A run with a descheduler is about the spread.
	if slices.ContainsFunc(cells, func(m *result.Moving) bool { return m.Drift != nil && m.Drift.Descheduler }) {
		slices.Reverse(topics[1:])
	}
	for _, topic := range topics {
		var worst *finding
		var label string
		for i, m := range cells {
			if f := topic.find(m); f != nil && (worst == nil || slices.Compare(f.badness, worst.badness) > 0) {
				worst, label = f, labels[i]
			}
		}
		if worst == nil {
			continue
		}
		if len(cells) > 1 {
			worst.notes = append(worst.notes, fmt.Sprintf("This is the worst of %s: %s.", human.Plural(len(cells), "valid cell"), label))
		}
		answers = append(answers, block.Answer{Topic: topic.name, Headline: worst.headline, Notes: worst.notes})
	}
	return answers
}

func firstNotes(notes []string) []string {
	if more := len(notes) - mostNotes; more > 0 {
		return append(notes[:mostNotes], fmt.Sprintf("And %s more: report show -o json has all.", human.Count(more)))
	}
	return notes
}

// disruption leads with what did not end well.
func disruption(m *result.Moving) *finding {
	r := cmp.Or(m.Rescheduling, &result.Rescheduling{})
	var sentences []string
	var shortfall, slowest float64
	if r.NeverReplaced > 0 {
		sentences = append(sentences, fmt.Sprintf("Never rescheduled: %s of the %s lost.", human.Count(r.NeverReplaced), human.Plural(r.Lost, "pod")))
	}
	sentences = append(sentences, blockedDrains(m, true, "given up, after")...)
	if len(m.Deployments) > 0 && m.LeastAvailable()[0].Lowest.Share() < 1 {
		a := m.LeastAvailable()[0]
		shortfall = 1 - a.Lowest.Share()
		sentences = append(sentences, fmt.Sprintf("Availability fell to %s at worst: %s had %s of %s.",
			human.Share(a.Lowest.Share()), a.Name, human.Count(a.Lowest.Available), human.Plural(a.Lowest.Wanted, "pod")))
	}
	switch {
	case r.NeverReplaced > 0:
	case r.BoundMs != nil:
		slowest = r.BoundMs.Max
		sentences = append(sentences, fmt.Sprintf("Rescheduling %s took up to %s (median %s).", human.Plural(r.Replaced, "pod"), human.Latency(r.BoundMs.Max), human.Latency(r.BoundMs.P50)))
	case r.Recovered > 0:
		sentences = append(sentences, fmt.Sprintf("The %s lost needed no replacement.", human.Plural(r.Recovered, "pod")))
	}
	sentences = append(sentences, blockedDrains(m, false, "held up, for")...)
	if m.Unreplaced > 0 {
		sentences = append(sentences, "Lost for good, as no controller replaces them: "+human.Plural(m.Unreplaced, "pod")+".")
	}
	if sentences == nil {
		if m.Autoscaling != nil || m.Drift != nil {
			return nil
		}
		sentences = []string{"No pod was lost to a failure or a drain."}
	}
	return &finding{sentences[0], sentences[1:], []float64{float64(r.NeverReplaced), float64(m.GivenUp()), shortfall, slowest}}
}

// blockedDrains has a sentence on those that gave up, or on the others, if there are any.
func blockedDrains(m *result.Moving, gaveUp bool, fate string) []string {
	drains := slices.DeleteFunc(slices.Clone(m.BlockedDrains), func(d result.BlockedDrain) bool { return d.GaveUp != gaveUp })
	if len(drains) == 0 {
		return nil
	}
	longest := slices.MaxFunc(drains, func(a, b result.BlockedDrain) int { return cmp.Compare(a.Seconds, b.Seconds) })
	sentence, blocked := "1 drain was "+fate+" ", ": blocked by "
	if len(drains) > 1 {
		sentence, blocked = human.Plural(len(drains), "drain")+" were "+fate+" up to ", ": the longest by "
	}
	cause := "pods that did not stop in time"
	if longest.Budget != "" {
		cause = "the budget " + longest.Budget
	}
	return []string{sentence + human.Seconds(longest.Seconds) + blocked + cause + "."}
}

func autoscaling(m *result.Moving) *finding {
	a := m.Autoscaling
	if a == nil {
		return nil
	}
	var added, removed, waiting int
	for _, pool := range a.Pools {
		added, removed = added+pool.Added, removed+pool.Removed
	}
	var reasons []string
	for _, n := range a.NotGrown {
		waiting += n.Pods
		reason := fmt.Sprintf("No node was added for %s of %s: %s", human.Plural(n.Peak, "pod"), n.Workload, n.Cause.Words())
		if n.Pool != "" {
			reason += fmt.Sprintf(" (%s: %s)", n.Pool, n.Detail)
		}
		reasons = append(reasons, reason+".")
	}
	for _, k := range a.Kept {
		reasons = append(reasons, fmt.Sprintf("%s of %s stayed: %s.", human.Plural(k.Nodes, "under-used node"), k.Pool, k.Cause.Words()))
	}
	headline := "It neither added nor removed a node."
	switch {
	case added > 0 && removed > 0:
		headline = fmt.Sprintf("It added %s and removed %s.", human.Plural(added, "node"), human.Count(removed))
	case added > 0:
		headline = "It added " + human.Plural(added, "node") + "."
	case removed > 0:
		headline = "It removed " + human.Plural(removed, "node") + "."
	}
	if waiting > 0 {
		headline += " It left " + human.Plural(waiting, "pod") + " waiting."
	}
	cost := fmt.Sprintf("Over %s, the cluster used %s node-hours, and pods spent %s Pending in all.", human.Seconds(m.Seconds), human.Figure(m.NodeHours), human.Seconds(m.PendingSeconds))
	return &finding{headline, append(firstNotes(reasons), cost), []float64{float64(waiting), m.PendingSeconds}}
}

func drift(m *result.Moving) *finding {
	spreads := m.MostSkewed()
	if len(spreads) == 0 {
		return nil
	}
	s := spreads[0]
	f := &finding{
		headline: fmt.Sprintf("The skew of %s by %s peaked at %d and ended at %d, where maxSkew is %d.", s.Workload, s.TopologyKey, s.Peak, s.End, s.MaxSkew),
		badness:  []float64{float64(max(0, s.End-s.MaxSkew)), s.SecondsOver},
	}
	switch d := m.Drift; {
	case d.Descheduler && d.Refused > 0:
		f.notes = []string{fmt.Sprintf("The descheduler evicted %s, and budgets refused %s.", human.Plural(d.Evictions, "pod"), human.Plural(d.Refused, "eviction"))}
	case d.Descheduler:
		f.notes = []string{"The descheduler evicted " + human.Plural(d.Evictions, "pod") + "."}
	case s.End > s.MaxSkew:
		f.notes = []string{"Nothing repairs it: a scheduler never moves a pod, and the profile has no descheduler."}
	}
	return f
}
