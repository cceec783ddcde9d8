package topology

import "github.com/podstorm/podstorm/engine/cluster"

// kube-scheduler's counts leave out terminating pods, and all pods under an
// empty selector. Yet a what-if that adds or removes such a pod moves the
// count, even below zero. That movement is the drift.

// place is a hard constraint of the pod in its cycle, and a node.
type place struct {
	constraint int
	node       cluster.NodeID
}

func (p *spread) PodPlaced(pod *cluster.Pod)  { p.noteDrift(pod, +1) }
func (p *spread) PodRemoved(pod *cluster.Pod) { p.noteDrift(pod, -1) }
func (*spread) NodeJoined(cluster.NodeID)     {}
func (*spread) NodeLeaving(cluster.NodeID)    {}

func (p *spread) noteDrift(pod *cluster.Pod, change int32) {
	if len(p.hard) == 0 || p.hardFor.pod == nil || p.hardFor.pod.Namespace != pod.Namespace {
		return
	}
	for i := range p.hard {
		c := &p.hard[i]
		if (pod.Terminating || isEmpty(c.selector)) && labelsMatch(c.selector, pod.Labels) && c.counter.layout.includes(pod.Node) {
			at := place{i, pod.Node}
			if p.drift[at] += change; p.drift[at] == 0 {
				delete(p.drift, at)
			}
		}
	}
}

// allowsWith says whether the domain can take the pod, with its count moved by drift.
func (c *constraint) allowsWith(drift int32, in domain) bool {
	count, lowest := c.counter.at(in)+drift, int32(0)
	switch domains := c.counter.layout.domains(); {
	case domains < c.minDomains:
	case domains == 1:
		lowest = count
	default:
		lowest = min(count, c.counter.lowest(domains))
	}
	return count+c.self-lowest <= c.maxSkew
}
