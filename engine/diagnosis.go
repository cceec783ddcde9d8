package engine

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/engine/cluster"
)

const noNodesMessage = "no nodes available to schedule pods"

// Diagnosis says why nodes were ruled out. It is valid during the call that it is passed to.
type Diagnosis struct {
	framework *Framework
	pod       *cluster.Pod
	scope     scope
}

// Rejections yields each node that was ruled out, with the status of the first plugin that did so.
func (d *Diagnosis) Rejections() iter.Seq2[cluster.NodeID, *Status] {
	f := d.framework
	return func(yield func(cluster.NodeID, *Status) bool) {
		for _, r := range f.batch.rejections {
			if !yield(r.node, r.status) {
				return
			}
		}
		status := d.scope.refusal.status
		if status == nil && d.scope.narrowers == 0 {
			return
		}
		whole := status != nil
		if !whole {
			status = f.exclusion(&d.scope)
		}
		for _, node := range f.cluster.Order() {
			if (whole || d.scope.excludes(f.cluster.Name(node))) && !yield(node, status) {
				return
			}
		}
	}
}

// Recheck filters the pod on one node again. For a what-if, remove pods from
// the cluster, call it, and place them back before PostFilter returns.
func (d *Diagnosis) Recheck(node cluster.NodeID) *Status { return d.framework.Check(d.pod, node) }

func (d *Diagnosis) rejectors() pluginSet {
	if refusal := d.scope.refusal; refusal.status != nil {
		return refusal.plugin.bit
	}
	set := d.scope.narrowers
	for _, r := range d.framework.batch.rejections {
		set |= r.plugin.bit
	}
	return set
}

// message is kube-scheduler's account of a search that found nothing.
func (d *Diagnosis) message() string {
	nodes := len(d.framework.cluster.Order())
	if nodes == 0 {
		return noNodesMessage
	}
	if status := d.scope.refusal.status; status != nil {
		return unavailable(nodes, status.String())
	}
	var t tally
	for _, status := range d.Rejections() {
		t.add(status)
	}
	return unavailable(nodes, t.String())
}

func unavailable(nodes int, body string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, body)
}

// tally counts nodes by reason. Neighbours mostly share a status, so it counts runs.
type tally struct {
	counts map[string]int
	last   *Status
	run    int
}

func (t *tally) add(status *Status) {
	if status != t.last {
		t.endRun()
		t.last = status
	}
	t.run++
}

func (t *tally) endRun() {
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	if t.run > 0 {
		for _, reason := range t.last.reasons {
			t.counts[reason] += t.run
		}
	}
	t.run = 0
}

// String sorts the entries as text, as kube-scheduler does: 10 comes before 2.
func (t *tally) String() string {
	t.endRun()
	entries := make([]string, 0, len(t.counts))
	for reason, count := range t.counts {
		entries = append(entries, fmt.Sprint(count, " ", reason))
	}
	slices.Sort(entries)
	return strings.Join(entries, ", ")
}

// postFilter runs the PostFilter plugins and returns the whole failure message.
func (d *Diagnosis) postFilter() (message, nominated string) {
	message = d.message()
	if message == noNodesMessage {
		return message, ""
	}
	var reasons []string
	for _, h := range d.framework.postFilters {
		nominated, status := h.plugin.PostFilter(d.pod, d)
		if status == nil {
			return message, nominated
		}
		reasons = append(reasons, status.reasons...)
	}
	if len(reasons) > 0 {
		message += " " + strings.Join(reasons, ", ")
	}
	return message, ""
}
