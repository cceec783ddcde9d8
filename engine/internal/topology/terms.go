package topology

import (
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

func hasTerms(pod *cluster.Shape) bool { return pod.PodAffinity != nil || pod.PodAntiAffinity != nil }

func requiredAffinity(pod *cluster.Shape) []corev1.PodAffinityTerm {
	if pod.PodAffinity == nil {
		return nil
	}
	return pod.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredAntiAffinity(pod *cluster.Shape) []corev1.PodAffinityTerm {
	if pod.PodAntiAffinity == nil {
		return nil
	}
	return pod.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// preferredTerms yields terms and their weights, which are negative for anti-affinity.
func preferredTerms(pod *cluster.Shape) iter.Seq2[*corev1.PodAffinityTerm, int64] {
	return func(yield func(*corev1.PodAffinityTerm, int64) bool) {
		each := func(terms []corev1.WeightedPodAffinityTerm, sign int64) bool {
			for i := range terms {
				if !yield(&terms[i].PodAffinityTerm, sign*int64(terms[i].Weight)) {
					return false
				}
			}
			return true
		}
		if pod.PodAffinity != nil && !each(pod.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution, +1) {
			return
		}
		if pod.PodAntiAffinity != nil {
			each(pod.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution, -1)
		}
	}
}

// companionsOf selects the pods that satisfy a pod's required affinity: those that match all its terms.
// It is empty if there are no such terms.
func companionsOf(pod *cluster.Shape) (companions selection) {
	terms := requiredAffinity(pod)
	for i := range terms {
		companions = append(companions, termSelector(&terms[i], pod.Namespace))
	}
	return companions
}
