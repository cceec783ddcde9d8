// Package tally words why no node takes a pod, as kube-scheduler does.
package tally

import (
	"fmt"
	"slices"
	"strings"
)

// Status is an *engine.Status, which cannot be named here since the engine imports this package.
type Status interface {
	comparable
	Reasons() []string
}

// Tally counts nodes by the reasons that ruled them out. Its zero value is ready for use.
type Tally[S Status] struct {
	nodes  int
	counts map[S]int
	// Neighbours mostly share a status, so it counts runs.
	last S
	run  int
}

// Add counts one node.
func (t *Tally[S]) Add(status S) {
	if status != t.last {
		t.endRun()
		t.last = status
	}
	t.run++
}

func (t *Tally[S]) endRun() {
	if t.counts == nil {
		t.counts = map[S]int{}
	}
	if t.run > 0 {
		t.counts[t.last] += t.run
	}
	t.nodes, t.run = t.nodes+t.run, 0
}

// String is kube-scheduler's sentence. It sorts the entries as text: 10 comes before 2.
func (t *Tally[S]) String() string {
	t.endRun()
	byReason := map[string]int{}
	for status, count := range t.counts {
		for _, reason := range status.Reasons() {
			byReason[reason] += count
		}
	}
	entries := make([]string, 0, len(byReason))
	for reason, count := range byReason {
		entries = append(entries, fmt.Sprint(count, " ", reason))
	}
	slices.Sort(entries)
	return Unavailable(t.nodes, strings.Join(entries, ", "))
}

// Unavailable is that sentence with another body.
func Unavailable(nodes int, body string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, body)
}
