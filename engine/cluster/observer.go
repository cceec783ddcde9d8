package cluster

// Observer keeps counters of its own in step with a Cluster. It also sees the
// trial placements and removals of a what-if, those of nominees included.
type Observer interface {
	// PodPlaced and PodRemoved come while pod.Node is set. That node need not exist.
	PodPlaced(pod *Pod)
	PodRemoved(pod *Pod)
	// NodeJoined and NodeLeaving come while the node's object can be read. A
	// node whose labels, taints or images change leaves and joins again.
	NodeJoined(node NodeID)
	NodeLeaving(node NodeID)
}

// Observe tells o of the nodes and pods present, and from then on of every change.
func (c *Cluster) Observe(o Observer) {
	c.observers = append(c.observers, o)
	// The nodes join empty: an observer that counts a joining node's pods would otherwise count them twice.
	placed := make([][]*Pod, len(c.slots))
	for id := range c.slots {
		placed[id], c.slots[id].pods = c.slots[id].pods, nil
	}
	for _, id := range c.Order() {
		o.NodeJoined(id)
	}
	for id, pods := range placed {
		for i, pod := range pods {
			c.slots[id].pods = pods[:i+1]
			o.PodPlaced(pod)
		}
	}
}

func (c *Cluster) announce(tell func(Observer, NodeID), id NodeID) {
	for _, o := range c.observers {
		tell(o, id)
	}
}
