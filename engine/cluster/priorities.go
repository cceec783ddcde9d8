package cluster

import "slices"

// priorities counts the placed pods at each priority, lowest first. Clusters use few.
type priorities []priorityCount

type priorityCount struct{ priority, pods int32 }

func (p *priorities) add(priority, pods int32) {
	at := 0
	for at < len(*p) && (*p)[at].priority < priority {
		at++
	}
	if at == len(*p) || (*p)[at].priority != priority {
		*p = slices.Insert(*p, at, priorityCount{priority: priority})
	}
	if (*p)[at].pods += pods; (*p)[at].pods == 0 {
		*p = slices.Delete(*p, at, at+1)
	}
}

// HasPodsBelow reports whether any placed pod has a lower priority than this.
func (c *Cluster) HasPodsBelow(priority int32) bool {
	return len(c.priorities) > 0 && c.priorities[0].priority < priority
}
