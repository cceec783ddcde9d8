package engine

import "github.com/podstorm/podstorm/engine/cluster"

// Verdict is one pod judged against every node.
type Verdict struct {
	// Feasible lists the nodes that fit, in search order.
	Feasible []string
	// Scores holds weighted scores by node and plugin. A lone feasible node is not scored.
	Scores map[string]map[string]int64
	// Rejected holds the status of each other node.
	Rejected map[string]*Status
	// Message is the failure message if no node fits, without the part from PostFilter.
	Message string
}

// Explain filters and scores an unplaced pod on all nodes, whatever the profile's percentage.
func (f *Framework) Explain(pod *cluster.Pod) (Verdict, error) {
	found := f.search(pod, "", 0, 100)
	if err := f.searchError(&found); err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Scores: map[string]map[string]int64{}, Rejected: map[string]*Status{}}
	diagnosis := Diagnosis{f, pod, found.scope}
	for node, status := range diagnosis.Rejections() {
		verdict.Rejected[f.cluster.Name(node)] = status
	}
	for _, node := range found.feasible {
		verdict.Feasible = append(verdict.Feasible, f.cluster.Name(node))
	}
	switch len(found.feasible) {
	case 0:
		verdict.Message = diagnosis.message()
		return verdict, nil
	case 1:
		return verdict, nil
	}

	for _, name := range verdict.Feasible {
		verdict.Scores[name] = map[string]int64{}
	}
	_, err := f.score(pod, found.feasible, func(plugin member, scores []int64) {
		for i, name := range verdict.Feasible {
			verdict.Scores[name][plugin.name] = plugin.weight * scores[i]
		}
	})
	return verdict, err
}
