package topology

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine"
)

type naiveAffinity struct{ *world }

func rulesOf(pod *corev1.Pod) (*corev1.PodAffinity, *corev1.PodAntiAffinity) {
	a := cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	return cmp.Or(a.PodAffinity, &corev1.PodAffinity{}), cmp.Or(a.PodAntiAffinity, &corev1.PodAntiAffinity{})
}

func (w naiveAffinity) matches(term corev1.PodAffinityTerm, owner, target *corev1.Pod) bool {
	inScope := slices.Contains(term.Namespaces, target.Namespace)
	selector := parsed(term.NamespaceSelector)
	switch namespace, exists := find[*corev1.Namespace](w.world, "", target.Namespace); {
	case len(term.Namespaces) == 0 && term.NamespaceSelector == nil:
		inScope = owner.Namespace == target.Namespace
	case exists:
		inScope = inScope || selector.Matches(labels.Set(namespace.Labels))
	case owner.Spec.NodeName != "" || selector.Empty():
		inScope = inScope || selector.Matches(labels.Set{})
	}
	return inScope && parsed(term.LabelSelector).Matches(labels.Set(target.Labels))
}

// located reports whether a placed pod is in any domain of the term.
func (w naiveAffinity) located(other *corev1.Pod, term corev1.PodAffinityTerm) bool {
	home := w.nodes[other.Spec.NodeName]
	return home != nil && hasKeyOn(home, term.TopologyKey)
}

func (w naiveAffinity) near(other *corev1.Pod, node *corev1.Node, term corev1.PodAffinityTerm) bool {
	return w.located(other, term) && hasKeyOn(node, term.TopologyKey) &&
		w.nodes[other.Spec.NodeName].Labels[term.TopologyKey] == node.Labels[term.TopologyKey]
}

func (w naiveAffinity) anyPod(test func(*corev1.Pod) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w.pods)), test)
}

func (w naiveAffinity) filter(pod *corev1.Pod, node *corev1.Node) *engine.Status {
	likes, dislikes := rulesOf(pod)
	wanted := likes.RequiredDuringSchedulingIgnoredDuringExecution
	matchesAll := func(target *corev1.Pod) bool {
		return !slices.ContainsFunc(wanted, func(term corev1.PodAffinityTerm) bool { return !w.matches(term, pod, target) })
	}
	first := matchesAll(pod) && !w.anyPod(func(other *corev1.Pod) bool {
		return matchesAll(other) && slices.ContainsFunc(wanted, func(term corev1.PodAffinityTerm) bool { return w.located(other, term) })
	})
	for _, term := range wanted {
		accompanied := w.anyPod(func(other *corev1.Pod) bool { return matchesAll(other) && w.near(other, node, term) })
		if !hasKeyOn(node, term.TopologyKey) || !accompanied && !first {
			return noCompanion
		}
	}
	for _, term := range dislikes.RequiredDuringSchedulingIgnoredDuringExecution {
		if w.anyPod(func(other *corev1.Pod) bool { return w.matches(term, pod, other) && w.near(other, node, term) }) {
			return hasRival
		}
	}
	for _, other := range w.pods {
		_, theirs := rulesOf(other)
		for _, term := range theirs.RequiredDuringSchedulingIgnoredDuringExecution {
			if w.matches(term, other, pod) && w.near(other, node, term) {
				return banned
			}
		}
	}
	return nil
}

func signedPreferences(pod *corev1.Pod) []corev1.WeightedPodAffinityTerm {
	likes, dislikes := rulesOf(pod)
	terms := slices.Clone(likes.PreferredDuringSchedulingIgnoredDuringExecution)
	for _, term := range dislikes.PreferredDuringSchedulingIgnoredDuringExecution {
		term.Weight = -term.Weight
		terms = append(terms, term)
	}
	return terms
}

func (w naiveAffinity) score(pod *corev1.Pod, feasible []*corev1.Node) map[string]int64 {
	if w.affinity.IgnorePreferredTermsOfExistingPods && len(signedPreferences(pod)) == 0 {
		return nil
	}
	raw, credited := make([]int64, len(feasible)), false
	credit := func(weight int32, term corev1.PodAffinityTerm, owner, target, placed *corev1.Pod) {
		if weight == 0 || !w.matches(term, owner, target) || !w.located(placed, term) {
			return
		}
		credited = true
		for i, node := range feasible {
			if w.near(placed, node, term) {
				raw[i] += int64(weight)
			}
		}
	}
	for _, other := range w.pods {
		for _, term := range signedPreferences(pod) {
			credit(term.Weight, term.PodAffinityTerm, pod, other, other)
		}
		for _, term := range signedPreferences(other) {
			credit(term.Weight, term.PodAffinityTerm, other, pod, other)
		}
		likes, _ := rulesOf(other)
		for _, term := range likes.RequiredDuringSchedulingIgnoredDuringExecution {
			credit(*w.affinity.HardPodAffinityWeight, term, other, pod, other)
		}
	}
	if !credited {
		return nil
	}
	scores, low, high := map[string]int64{}, slices.Min(raw), slices.Max(raw)
	for i, node := range feasible {
		scores[node.Name] = int64(100 * (float64(raw[i]-low) / float64(max(1, high-low))))
	}
	return scores
}
