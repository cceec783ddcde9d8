package engine

import "github.com/podstorm/podstorm/engine/cluster"

// yields reports whether pod must leave alone the room held for nominee.
func yields(pod, nominee *cluster.Pod) bool {
	return nominee.Priority >= pod.Priority && nominee.UID != pod.UID
}

// filterWithNominees is the first of the two passes over a node: as if the
// nominees that the pod yields to were there. If it tried the node, the
// plugins are left prepared for that what-if.
func (f *Framework) filterWithNominees(pod *cluster.Pod, s *scope, node cluster.NodeID) (r rejection, tried bool) {
	nominees := f.cluster.Nominees(node)
	for _, nominee := range nominees {
		if yields(pod, nominee) {
			f.cluster.PlaceAt(nominee, node)
			tried = true
		}
	}
	if !tried {
		return r, false
	}
	r = f.filterAfresh(pod, s, node)
	for _, nominee := range nominees {
		if yields(pod, nominee) {
			f.cluster.Remove(nominee)
		}
	}
	return r, true
}

// dropReserved takes out of the batch the nodes that fail with their nominees.
func (f *Framework) dropReserved(pod *cluster.Pod, s *scope, batch *Batch) {
	disturbed := false
	for i, node := range batch.Nodes {
		if len(f.cluster.Nominees(node)) == 0 {
			continue
		}
		r, tried := f.filterWithNominees(pod, s, node)
		if r.status != nil {
			batch.plugin = r.plugin
			batch.Reject(i, r.status)
		}
		disturbed = disturbed || tried
	}
	if disturbed {
		batch.dropRejected()
		f.prepareAgain(pod, s)
	}
}

// prepareAgain brings the filters up to date after a what-if. As in
// kube-scheduler, one that skipped the real cluster stays out.
func (f *Framework) prepareAgain(pod *cluster.Pod, s *scope) (skipped pluginSet, refusal rejection) {
	skipped = s.skipped
	for i := range f.preFilters {
		h := &f.preFilters[i]
		if skipped&h.bit != 0 {
			continue
		}
		switch status := refresh(h.plugin, pod); {
		case status.refuses():
			return skipped, rejection{cluster.NoNode, &h.member, status}
		case status != nil:
			skipped |= h.bit
		}
	}
	return skipped, refusal
}

func refresh(plugin PreFilterPlugin, pod *cluster.Pod) *Status {
	if refresher, ok := plugin.(RefreshPlugin); ok {
		return refresher.Refresh(pod)
	}
	_, status := plugin.PreFilter(pod)
	return status
}

// filterAfresh filters one node of a cluster that has changed since PreFilter.
func (f *Framework) filterAfresh(pod *cluster.Pod, s *scope, node cluster.NodeID) rejection {
	skipped, refusal := f.prepareAgain(pod, s)
	if refusal.status != nil {
		return refusal
	}
	f.single.rejections = f.single.rejections[:0]
	f.single.load([]cluster.NodeID{node})
	if f.runFilters(pod, skipped, &f.single); len(f.single.rejections) > 0 {
		return f.single.rejections[0]
	}
	return rejection{}
}

// recheck makes both passes over one node. It returns nil if the pod fits.
func (f *Framework) recheck(pod *cluster.Pod, s *scope, node cluster.NodeID) *Status {
	if s.narrowers != 0 && s.excludes(f.cluster.Name(node)) {
		return f.exclusion(s)
	}
	if r, _ := f.filterWithNominees(pod, s, node); r.status != nil {
		return r.status
	}
	return f.filterAfresh(pod, s, node).status
}
