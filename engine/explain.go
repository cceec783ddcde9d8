package engine

import (
	"slices"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Verdict is one pod judged against every node.
type Verdict struct {
	// Feasible lists the nodes that fit, in search order.
	Feasible []string
	// Scores holds weighted scores by node and plugin. A lone feasible node is not scored.
	Scores map[string]map[string]int64
	// Rejected holds the status of each other node.
	Rejected map[string]*Status
	// RejectedBy names the plugin that gave each of those.
	RejectedBy map[string]string
	// Message is the failure message if no node fits.
	Message string
	// Preemption is set if no node fits, but evicting pods would make room.
	Preemption *Preemption
	// Gate is set if a PreEnqueue plugin holds the pod back. The rest then says what an attempt would find.
	Gate *Status
}

// Preemption is a node and the pods to evict from it, most important first.
type Preemption struct {
	Node    string
	Victims []Victim
	// Ties are the other choices that kube-scheduler would find as good.
	Ties []Preemption
}

func (f *Framework) preemptionOf(victims []*cluster.Pod, ties ...[]*cluster.Pod) *Preemption {
	if len(victims) == 0 {
		return nil
	}
	p := &Preemption{Node: f.cluster.Name(victims[0].Node)}
	for _, victim := range victims {
		p.Victims = append(p.Victims, victimOf(victim))
	}
	for _, tie := range ties {
		p.Ties = append(p.Ties, *f.preemptionOf(tie))
	}
	return p
}

// Explain filters and scores an unplaced pod on all nodes, whatever the profile's
// percentage. It respects the room held by Cluster.Nominate, and changes nothing.
func (f *Framework) Explain(pod *cluster.Pod) (Verdict, error) {
	found := f.search(pod, "", 0, func(nodes int) int { return nodes })
	if err := f.searchError(&found); err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Scores: map[string]map[string]int64{}, Rejected: map[string]*Status{}, RejectedBy: map[string]string{}}
	_, verdict.Gate = f.gate(pod)
	diagnosis := Diagnosis{Nominated: pod.Object.Status.NominatedNodeName, framework: f, pod: pod, scope: found.scope}
	for _, r := range slices.AppendSeq(slices.Clip(f.batch.rejections), diagnosis.unsearched) {
		name := f.cluster.Name(r.node)
		verdict.Rejected[name], verdict.RejectedBy[name] = r.status, r.plugin.name
	}
	for _, node := range found.feasible {
		verdict.Feasible = append(verdict.Feasible, f.cluster.Name(node))
	}
	switch len(found.feasible) {
	case 0:
		verdict.Message, _ = diagnosis.postFilter()
		verdict.Preemption = f.preemptionOf(diagnosis.victims, diagnosis.ties...)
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
