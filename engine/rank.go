package engine

import "github.com/podstorm/podstorm/engine/cluster"

// Rank is Explain without the words, at the cost of one scheduling cycle: the feasible nodes
// among all, and their weighted totals. Both are valid until the Framework is next used.
func (f *Framework) Rank(pod *cluster.Pod) (feasible []cluster.NodeID, totals []int64, err error) {
	found := f.search(pod, "", 0, func(nodes int) int { return nodes })
	if err := f.searchError(&found); err != nil || len(found.feasible) == 0 {
		return nil, nil, err
	}
	totals, err = f.score(pod, found.feasible, nil)
	return found.feasible, totals, err
}
