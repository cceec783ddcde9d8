package explain

import (
	"context"

	corev1 "k8s.io/api/core/v1"
)

// MaxCopies is the most pods that Kubernetes supports in a cluster.
const MaxCopies = 150_000

// Replicas says how many copies of a pod fit together, without preemption.
type Replicas struct {
	// Wanted is the number asked for, or else the manifest's.
	Wanted int `json:"wanted"`
	Fit    int `json:"fit"`
	// ByPool counts the copies that fit. Nodes of no pool are under "".
	ByPool map[string]int `json:"byPool"`
	// Next is the verdict on the first copy that does not fit, if the count got that far.
	Next *Verdict `json:"next,omitempty"`
}

// fill schedules copies one after another, up to limit. They stay, so the world is then spent.
func (w *world) fill(ctx context.Context, limit int, copyOf func(i int) *corev1.Pod) (*Replicas, error) {
	r := &Replicas{ByPool: map[string]int{}}
	for ; r.Fit < limit; r.Fit++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pod := copyOf(r.Fit)
		pod.Spec.SchedulingGates = nil
		// The scheduler would take a pod with a node's name as bound, fit or not.
		if node := pod.Spec.NodeName; node != "" {
			pod.Spec.NodeName, pod.Spec.Affinity = "", pinned(pod.Spec.Affinity, node)
		}
		w.lift(pod)
		node := w.schedule(ctx, pod)
		if node == "" {
			r.Next = new(w.judge(pod))
			break
		}
		r.ByPool[w.poolOf(node)]++
	}
	return r, nil
}

// pinned confines affinity, which it may change, to one node.
func pinned(affinity *corev1.Affinity, node string) *corev1.Affinity {
	if affinity == nil {
		affinity = &corev1.Affinity{}
	}
	if affinity.NodeAffinity == nil {
		affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	required := &affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if *required == nil {
		*required = &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)}
	}
	for i := range (*required).NodeSelectorTerms {
		term := &(*required).NodeSelectorTerms[i]
		term.MatchFields = append(term.MatchFields, corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{node}})
	}
	return affinity
}
