package engine

import "github.com/podstorm/podstorm/engine/cluster"

// Objection is why a pod may not go to a node.
type Objection struct {
	Plugin string
	Status *Status
	// Reserved says that the pod would fit but for the node's nominees.
	Reserved bool
}

// Admit is Check for the server that commits a binding: it says who objects, or
// returns nil. Of the nominees that the pod yields to, it counts those that pass heeded.
func (f *Framework) Admit(pod *cluster.Pod, node cluster.NodeID, heeded func(nominee *cluster.Pod) bool) *Objection {
	s := f.preFilter(pod)
	if s.refusal.status != nil {
		return objectionOf(s.refusal, false)
	}
	if s.excludes(f.cluster.Name(node)) {
		return &Objection{Plugin: f.narrowers(&s)[0], Status: f.exclusion(&s)}
	}
	f.single.rejections = f.single.rejections[:0]
	f.single.load([]cluster.NodeID{node})
	if f.runFilters(pod, s.skipped, &f.single); len(f.single.rejections) > 0 {
		return objectionOf(f.single.rejections[0], false)
	}

	var placed []*cluster.Pod
	for _, nominee := range f.cluster.Nominees(node) {
		if yields(pod, nominee) && heeded(nominee) {
			f.cluster.PlaceAt(nominee, node)
			placed = append(placed, nominee)
		}
	}
	if placed == nil {
		return nil
	}
	r := f.filterAfresh(pod, &s, node)
	for _, nominee := range placed {
		f.cluster.Remove(nominee)
	}
	return objectionOf(r, true)
}

func objectionOf(r rejection, reserved bool) *Objection {
	if r.status == nil {
		return nil
	}
	return &Objection{r.plugin.name, r.status, reserved}
}
