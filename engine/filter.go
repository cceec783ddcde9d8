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
	skipped pluginSet
	refusal rejection // of the pod as a whole, if status is set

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
		case status.refuses():
			s.refusal = rejection{cluster.NoNode, &h.member, status}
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
	var names []string
	for _, h := range f.preFilters {
		if s.narrowers&h.bit != 0 {
			names = append(names, h.name)
		}
	}
	slices.Sort(names)
	return Unresolvable(fmt.Sprintf("node(s) didn't satisfy plugin(s) %v", names))
}

// filter leaves the feasible nodes in the batch, in order, and adds the others to its rejections.
func (f *Framework) filter(pod *cluster.Pod, s *scope, batch *Batch, nodes []cluster.NodeID) {
	batch.load(nodes)
	for i := range f.filters {
		h := &f.filters[i]
		if s.skipped&h.bit != 0 || len(batch.Nodes) == 0 {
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

func (f *Framework) filterOne(pod *cluster.Pod, s *scope, node cluster.NodeID) *Status {
	if s.excludes(f.cluster.Name(node)) {
		return f.exclusion(s)
	}
	f.single.rejections = f.single.rejections[:0]
	f.filter(pod, s, &f.single, []cluster.NodeID{node})
	if len(f.single.rejections) > 0 {
		return f.single.rejections[0].status
	}
	return nil
}

// Check runs PreFilter and Filter for an unplaced pod and one existing node,
// against the cluster as it is now. It returns nil if the pod fits.
func (f *Framework) Check(pod *cluster.Pod, node cluster.NodeID) *Status {
	s := f.preFilter(pod)
	if s.refusal.status != nil {
		return s.refusal.status
	}
	return f.filterOne(pod, &s, node)
}
