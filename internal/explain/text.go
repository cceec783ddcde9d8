package explain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

const (
	bestNodesShown = 5
	causesShown    = 30
)

// WriteText writes verdicts for a terminal.
func WriteText(out io.Writer, verdicts []Verdict) error {
	var p page
	for i := range verdicts {
		if i > 0 {
			p.WriteString("\n")
		}
		p.verdict(&verdicts[i])
	}
	_, err := io.WriteString(out, p.String())
	return err
}

// Printable replaces the characters that a terminal would obey, line ends included.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

type page struct{ strings.Builder }

func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) verdict(v *Verdict) {
	switch title := fmt.Sprintf("%s %s/%s", v.Kind, v.Namespace, v.Pod); {
	case len(v.Feasible) > 0:
		p.line(0, "%s fits on %d of %s", title, len(v.Feasible), count(v.Nodes, "node"))
	case v.Preemption != nil:
		p.line(0, "%s fits only by preemption", title)
	default:
		p.line(0, "%s does not fit", title)
	}
	if v.Gate != "" {
		p.line(1, "Held back: %s. This is what an attempt would find.", v.Gate)
	}
	p.refusal(1, v)
	p.bestNodes(v)
	if v.Replicas != nil {
		p.replicas(v.Replicas)
	}
	for _, note := range v.Notes {
		p.line(1, "Note: %s.", note)
	}
}

func (p *page) refusal(depth int, v *Verdict) {
	if v.Message != "" {
		p.line(depth, "%s", v.Message)
	}
	p.causes(depth, v.Causes, v.Nodes)
	if v.Preemption == nil {
		return
	}
	p.line(depth, "Preemption would evict from %s: %s", v.Preemption.Node, strings.Join(v.Preemption.Victims, ", "))
	if ties := v.Preemption.Ties; len(ties) > 0 {
		p.line(depth+1, "kube-scheduler could as well choose among %s, such as %s", count(len(ties), "other node"), ties[0].Node)
	}
}

func (p *page) causes(depth int, causes []Cause, nodes int) {
	for i, cause := range causes[:min(len(causes), causesShown)] {
		switch {
		case i > 0 && cause.Pool == causes[i-1].Pool:
		case cause.Pool != "":
			p.line(depth, "Ruled out in pool %s (%s):", cause.Pool, count(cause.PoolNodes, "node"))
		case cause.PoolNodes < nodes:
			p.line(depth, "Ruled out in no pool (%s):", count(cause.PoolNodes, "node"))
		default:
			p.line(depth, "Ruled out:")
		}
		example := strings.TrimSpace(cause.Node + " " + cause.Example)
		switch {
		case cause.Nodes == 1:
		case cause.distance > 0:
			example = "closest: " + example
		default:
			example = "first: " + example
		}
		p.line(depth+1, "%s: %s (%s)", count(cause.Nodes, "node"), cmp.Or(cause.Detail, cause.Reason), example)
	}
	if len(causes) > causesShown {
		p.line(depth, "And %s: -o json lists all.", count(len(causes)-causesShown, "more cause"))
	}
}

func (p *page) bestNodes(v *Verdict) {
	if len(v.Feasible) == 1 {
		p.line(1, "Only %s fits, so nothing is scored.", v.withPool(v.Feasible[0]))
	}
	if len(v.Feasible) < 2 {
		return
	}
	totals := map[string]int64{}
	for node, scores := range v.Scores {
		for _, score := range scores {
			totals[node] += score
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(v.Feasible), func(a, b string) int { return cmp.Compare(totals[b], totals[a]) })
	tied := len(slices.DeleteFunc(slices.Clone(ranked), func(node string) bool { return totals[node] < totals[ranked[0]] }))
	if tied > 1 {
		p.line(1, "Best nodes (%d tie for first, and the scheduler picks one at random):", tied)
	} else {
		p.line(1, "Best nodes:")
	}

	best := ranked[:min(len(ranked), bestNodesShown)]
	plugins := slices.DeleteFunc(slices.Sorted(maps.Keys(v.Scores[best[0]])), func(plugin string) bool {
		return !slices.ContainsFunc(best, func(node string) bool { return v.Scores[node][plugin] != 0 })
	})
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(append([]string{"    node", "total"}, plugins...), "\t"))
	for _, node := range best {
		fmt.Fprintf(table, "    %s\t%d", Printable(v.withPool(node)), totals[node])
		for _, plugin := range plugins {
			fmt.Fprintf(table, "\t%d", v.Scores[node][plugin])
		}
		fmt.Fprintln(table)
	}
	table.Flush()
}

func (v *Verdict) withPool(node string) string {
	if pool := v.pools[node]; pool != "" {
		return fmt.Sprintf("%s (pool %s)", node, pool)
	}
	return node
}

func (p *page) replicas(r *Replicas) {
	var pools []string
	for _, pool := range slices.Sorted(maps.Keys(r.ByPool)) {
		if pool != "" {
			pools = append(pools, fmt.Sprintf("%d in pool %s", r.ByPool[pool], pool))
		} else if len(r.ByPool) > 1 {
			pools = append(pools, fmt.Sprintf("%d in no pool", r.ByPool[pool]))
		}
	}
	summary := fmt.Sprintf("Copies: %d fit, %d wanted", r.Fit, r.Wanted)
	if r.Next == nil {
		summary = fmt.Sprintf("Copies: at least %d fit, %d wanted", r.Fit, r.Wanted)
	}
	if len(pools) > 0 {
		summary += " (" + strings.Join(pools, ", ") + ")"
	}
	p.line(1, "%s", summary)
	if r.Next != nil && r.Fit > 0 {
		p.line(1, "What stops copy %d:", r.Fit+1)
		p.refusal(2, r.Next)
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
