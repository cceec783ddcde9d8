package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podTerms returns the terms of a pod's affinity and anti-affinity, required or not.
func podTerms(spec *corev1.PodSpec) (terms []*corev1.PodAffinityTerm) {
	if spec.Affinity == nil {
		return nil
	}
	for _, rules := range []*corev1.PodAffinity{spec.Affinity.PodAffinity, (*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity)} {
		if rules == nil {
			continue
		}
		for i := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &rules.RequiredDuringSchedulingIgnoredDuringExecution[i])
		}
		for i := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &rules.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm)
		}
	}
	return terms
}

// nodeTerms returns the terms of a pod's node affinity, required or not. They share their requirements with the pod.
func nodeTerms(spec *corev1.PodSpec) (terms []corev1.NodeSelectorTerm) {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	if required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		terms = slices.Clone(required.NodeSelectorTerms)
	}
	for _, preferred := range spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		terms = append(terms, preferred.Preference)
	}
	return terms
}

func volumeTerms(volume *corev1.PersistentVolume) []corev1.NodeSelectorTerm {
	if affinity := volume.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		return affinity.Required.NodeSelectorTerms
	}
	return nil
}

// foldLabelKeys leaves matchLabelKeys in the selectors alone, since a server refuses a pod that has them in both places.
// Only those of spread constraints may not be there yet: before 1.34, that was left to the scheduler.
func foldLabelKeys(pod *corev1.Pod) {
	for _, term := range podTerms(&pod.Spec) {
		term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
	}
	for i := range pod.Spec.TopologySpreadConstraints {
		spread := &pod.Spec.TopologySpreadConstraints[i]
		for _, key := range spread.MatchLabelKeys {
			value, labelled := pod.Labels[key]
			merged := func(r metav1.LabelSelectorRequirement) bool {
				return r.Key == key && r.Operator == metav1.LabelSelectorOpIn && slices.Equal(r.Values, []string{value})
			}
			if selector := spread.LabelSelector; labelled && selector != nil && !slices.ContainsFunc(selector.MatchExpressions, merged) {
				selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
			}
		}
		spread.MatchLabelKeys = nil
	}
}

// unpin removes the rules that confine a pod to named nodes, and says whether it had any.
// Nothing reads them once it is bound, and they would give each pod of a DaemonSet its own template.
func unpin(spec *corev1.PodSpec) (was bool) {
	if _, was = spec.NodeSelector[corev1.LabelHostname]; was {
		if delete(spec.NodeSelector, corev1.LabelHostname); len(spec.NodeSelector) == 0 {
			spec.NodeSelector = nil
		}
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return was
	}
	affinity := spec.Affinity.NodeAffinity
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil && slices.ContainsFunc(required.NodeSelectorTerms, namesNodes) {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution, was = nil, true
	}
	if affinity.Size() == 0 {
		spec.Affinity.NodeAffinity = nil
	}
	if spec.Affinity.Size() == 0 {
		spec.Affinity = nil
	}
	return was
}

func namesNodes(term corev1.NodeSelectorTerm) bool {
	return slices.ContainsFunc(slices.Concat(term.MatchFields, term.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator == corev1.NodeSelectorOpIn && (r.Key == metav1.ObjectNameField || r.Key == corev1.LabelHostname)
	})
}
