package engine

import (
	"fmt"
	"slices"
	"strings"
)

// Tally counts nodes by the reasons that ruled them out. Its zero value is ready for use.
type Tally struct {
	nodes  int
	counts map[*Status]int
	// Neighbours mostly share a status, so it counts runs.
	last *Status
	run  int
}

// Add counts one node.
func (t *Tally) Add(status *Status) {
	if status != t.last {
		t.endRun()
		t.last = status
	}
	t.run++
}

func (t *Tally) endRun() {
	if t.counts == nil {
		t.counts = map[*Status]int{}
	}
	if t.run > 0 {
		t.counts[t.last] += t.run
	}
	t.nodes, t.run = t.nodes+t.run, 0
}

// String is kube-scheduler's sentence. It sorts the entries as text: 10 comes before 2.
func (t *Tally) String() string {
	t.endRun()
	byReason := map[string]int{}
	for status, count := range t.counts {
		for _, reason := range status.reasons {
			byReason[reason] += count
		}
	}
	entries := make([]string, 0, len(byReason))
	for reason, count := range byReason {
		entries = append(entries, fmt.Sprint(count, " ", reason))
	}
	slices.Sort(entries)
	return unavailable(t.nodes, strings.Join(entries, ", "))
}

func unavailable(nodes int, body string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, body)
}
