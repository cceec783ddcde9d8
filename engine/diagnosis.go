package engine

import (
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/tally"
)

const noNodesMessage = "no nodes available to schedule pods"

// Diagnosis says why nodes were ruled out, and takes a PostFilter plugin's
// remedy. It is valid during the call that it is passed to.
type Diagnosis struct {
	// Nominated is the node that the pod was nominated for, or empty.
	Nominated string
	// Random is nil under Explain, where a plugin is to weigh every choice.
	Random *rand.Rand

	framework *Framework
	pod       *cluster.Pod
	scope     scope

	withdrawn bool
	victims   []*cluster.Pod
	ties      [][]*cluster.Pod
}

// Rejections yields each node that was ruled out, with the status of the first plugin that did so.
func (d *Diagnosis) Rejections() iter.Seq2[cluster.NodeID, *Status] {
	return func(yield func(cluster.NodeID, *Status) bool) {
		for _, r := range d.framework.batch.rejections {
			if !yield(r.node, r.status) {
				return
			}
		}
		for r := range d.unsearched {
			if !yield(r.node, r.status) {
				return
			}
		}
	}
}

// unsearched yields the nodes that PreFilter ruled out.
func (d *Diagnosis) unsearched(yield func(rejection) bool) {
	f, r := d.framework, d.scope.refusal
	whole := r.status != nil
	if !whole && d.scope.narrowers == 0 {
		return
	}
	if !whole {
		r = rejection{plugin: &member{name: strings.Join(f.narrowers(&d.scope), ", ")}, status: f.exclusion(&d.scope)}
	}
	for _, r.node = range f.cluster.Order() {
		if (whole || d.scope.excludes(f.cluster.Name(r.node))) && !yield(r) {
			return
		}
	}
}

// Recheck filters the pod on one node again. For a what-if, remove pods from
// the cluster, call it, and place them back before PostFilter returns.
func (d *Diagnosis) Recheck(node cluster.NodeID) *Status {
	return d.framework.recheck(d.pod, &d.scope, node)
}

// Evict has these pods evicted from the node that PostFilter goes on to
// nominate. Ties, for Explain, are the equally good choices on other nodes.
func (d *Diagnosis) Evict(victims []*cluster.Pod, ties ...[]*cluster.Pod) {
	d.victims, d.ties = victims, ties
}

// Withdraw clears the pod's nomination, unless a plugin makes a new one.
func (d *Diagnosis) Withdraw() { d.withdrawn = true }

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
	if status := d.scope.refusal.status; status != nil {
		return tally.Unavailable(len(d.framework.cluster.Order()), status.String())
	}
	var t tally.Tally[*Status]
	for _, status := range d.Rejections() {
		t.Add(status)
	}
	return t.String()
}

// postFilter runs the PostFilter plugins. It returns the whole failure
// message and the pod's nomination, which is nil if it stands as it was.
func (d *Diagnosis) postFilter() (message string, nomination *string) {
	if len(d.framework.cluster.Order()) == 0 {
		return noNodesMessage, new("")
	}
	message = d.message()
	nominated, reasons := d.seekRemedy()
	if len(reasons) > 0 {
		message += " " + strings.Join(reasons, ", ")
	}
	if nominated == "" {
		d.Evict(nil)
		if !d.withdrawn {
			return message, nil
		}
	}
	return message, &nominated
}

func (d *Diagnosis) seekRemedy() (nominated string, reasons []string) {
	for _, h := range d.framework.postFilters {
		// kube-scheduler's plugin would fail to find what its PreFilter left for it.
		if d.scope.unreached&h.bit != 0 {
			return "", []string{"not found"}
		}
		switch nominated, status := h.plugin.PostFilter(d.pod, d); {
		case status == nil:
			return nominated, nil
		case status.Resolvable() || !status.refuses():
			reasons = append(reasons, status.reasons...)
		default:
			return "", status.reasons
		}
	}
	return "", reasons
}
