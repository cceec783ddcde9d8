package engine

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Batch is a run of nodes that have passed the earlier filters.
type Batch struct {
	// Nodes is read-only.
	Nodes []cluster.NodeID

	plugin     *member
	rejected   []bool // by the running plugin, parallel to Nodes
	rejections []rejection
}

type rejection struct {
	node   cluster.NodeID
	plugin *member
	status *Status
}

// Reject rules out Nodes[i]. The first status given for a node is the one reported.
func (b *Batch) Reject(i int, status *Status) {
	if !b.rejected[i] {
		b.rejected[i] = true
		b.rejections = append(b.rejections, rejection{b.Nodes[i], b.plugin, status})
	}
}

func (b *Batch) load(nodes []cluster.NodeID) {
	b.Nodes = append(b.Nodes[:0], nodes...)
	if len(b.rejected) < len(nodes) {
		b.rejected = make([]bool, cap(b.Nodes))
	}
}

func (b *Batch) dropRejected() {
	kept := 0
	for i, node := range b.Nodes {
		if !b.rejected[i] {
			b.Nodes[kept] = node
			kept++
		}
	}
	clear(b.rejected[:len(b.Nodes)])
	b.Nodes = b.Nodes[:kept]
}

// scope is what the PreFilter plugins made of a pod.
type scope struct {
	skipped   pluginSet
	unreached pluginSet
	refusal   rejection // of the pod as a whole, if status is set

	// only lists, sorted, the nodes to search, if any plugin narrowed them.
	only      []string
	narrowers pluginSet
}

func (f *Framework) preFilter(pod *cluster.Pod) scope {
	var s scope
	for i := range f.preFilters {
		h := &f.preFilters[i]
		only, status := h.plugin.PreFilter(pod)
		switch {
		case status.Resolvable(): // preemption will need the other plugins
			s.refusal = rejection{cluster.NoNode, &h.member, status}
		case status.refuses():
			rest := f.preFilters[i+1:]
			s.refusal, s.unreached = rejection{cluster.NoNode, &h.member, status}, rest.set()
			return s
		case status != nil:
			s.skipped |= h.bit
		case only != nil:
			s.narrow(h.bit, only)
		}
	}
	return s
}

func (s *scope) narrow(by pluginSet, names []string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	s.only = slices.DeleteFunc(names, func(name string) bool { return s.excludes(name) })
	s.narrowers |= by
}

func (s *scope) excludes(node string) bool {
	_, listed := slices.BinarySearch(s.only, node)
	return s.narrowers != 0 && !listed
}

// exclusion is the status of the nodes that the scope excludes.
func (f *Framework) exclusion(s *scope) *Status {
	return Unresolvable(fmt.Sprintf("node(s) didn't satisfy plugin(s) %v", f.narrowers(s)))
}

func (f *Framework) narrowers(s *scope) (names []string) {
	for _, h := range f.preFilters {
		if s.narrowers&h.bit != 0 {
			names = append(names, h.name)
		}
	}
	slices.Sort(names)
	return names
}

// filter leaves the feasible nodes in the batch, in order, and adds the others to its rejections.
func (f *Framework) filter(pod *cluster.Pod, s *scope, batch *Batch, nodes []cluster.NodeID) {
	batch.load(nodes)
	if f.cluster.HasNominees() {
		f.dropReserved(pod, s, batch)
	}
	f.runFilters(pod, s.skipped, batch)
}

func (f *Framework) runFilters(pod *cluster.Pod, skipped pluginSet, batch *Batch) {
	for i := range f.filters {
		h := &f.filters[i]
		if skipped&h.bit != 0 || len(batch.Nodes) == 0 {
			continue
		}
		before := len(batch.rejections)
		batch.plugin = &h.member
		h.plugin.Filter(pod, batch)
		if len(batch.rejections) > before {
			batch.dropRejected()
		}
	}
}

// Check runs PreFilter and Filter for an unplaced pod and one existing node,
// against the cluster as it is now. It returns nil if the pod fits.
func (f *Framework) Check(pod *cluster.Pod, node cluster.NodeID) *Status {
	s := f.preFilter(pod)
	if s.refusal.status != nil {
		return s.refusal.status
	}
	return f.recheck(pod, &s, node)
}
