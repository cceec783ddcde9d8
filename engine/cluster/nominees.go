package cluster

import (
	"slices"
)

// Nominate holds room on a node, which need not exist, for an unplaced pod. It
// replaces any nomination for the same UID; an empty node just withdraws that.
// Nominees count for nothing until a filter places them for a what-if.
func (c *Cluster) Nominate(pod *Pod, node string) {
	if id, ok := c.nominations[pod.UID]; ok {
		s := &c.slots[id]
		s.nominees = slices.DeleteFunc(s.nominees, func(p *Pod) bool { return p.UID == pod.UID })
		delete(c.nominations, pod.UID)
		c.releaseIfUnused(id)
	}
	if node != "" {
		id := c.slotFor(node)
		c.nominations[pod.UID], c.slots[id].nominees = id, append(c.slots[id].nominees, pod)
	}
}

// Nominees returns the pods nominated for the node.
func (c *Cluster) Nominees(id NodeID) []*Pod { return c.slots[id].nominees }

// HasNominees reports whether any pod is nominated.
func (c *Cluster) HasNominees() bool { return len(c.nominations) > 0 }
