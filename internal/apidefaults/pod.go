package apidefaults

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nodeOutageTolerationSeconds = 300

// Pod defaults a pod, but for what Priority sets. Of the status, only a gated
// pod's PodScheduled condition is set.
func Pod(pod *corev1.Pod) {
	spec := &pod.Spec
	podSpec(spec)
	fillPointer(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containerOfPod(&containers[i], spec.HostNetwork)
		}
	}
	podLevelResources(pod)
	tolerateNodeOutages(spec)
	// A stored pod keeps the selectors of its creation, whatever its labels become.
	if pod.ResourceVersion == "" {
		mergeLabelKeys(pod)
	}
	markGated(pod)
}

// podSpec sets the defaults that a pod shares with a template.
func podSpec(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			container(&containers[i])
		}
	}
	dropRestartRules(spec)
	for i := range spec.Volumes {
		volume(&spec.Volumes[i].VolumeSource)
	}
	roundUp(spec.Overhead)
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	fill(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	fillPointer(&spec.SecurityContext, corev1.PodSecurityContext{})
	fillPointer(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if *spec.TerminationGracePeriodSeconds < 0 {
		*spec.TerminationGracePeriodSeconds = 1
	}
}

func tolerateNodeOutages(spec *corev1.PodSpec) {
	var missing []corev1.Toleration
	for _, key := range [...]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if !slices.ContainsFunc(spec.Tolerations, covers) {
			missing = append(missing, corev1.Toleration{
				Key:               key,
				Operator:          corev1.TolerationOpExists,
				Effect:            corev1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(nodeOutageTolerationSeconds)),
			})
		}
	}
	spec.Tolerations = append(spec.Tolerations, missing...)
}

func mergeLabelKeys(pod *corev1.Pod) {
	for _, spread := range pod.Spec.TopologySpreadConstraints {
		require(spread.LabelSelector, spread.MatchLabelKeys, metav1.LabelSelectorOpIn, pod.Labels)
	}
	if pod.Spec.Affinity == nil {
		return
	}
	if rules := pod.Spec.Affinity.PodAffinity; rules != nil {
		mergeIntoTerms(rules.RequiredDuringSchedulingIgnoredDuringExecution, rules.PreferredDuringSchedulingIgnoredDuringExecution, pod.Labels)
	}
	if rules := pod.Spec.Affinity.PodAntiAffinity; rules != nil {
		mergeIntoTerms(rules.RequiredDuringSchedulingIgnoredDuringExecution, rules.PreferredDuringSchedulingIgnoredDuringExecution, pod.Labels)
	}
}

func mergeIntoTerms(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm, labels map[string]string) {
	merge := func(term corev1.PodAffinityTerm) {
		require(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn, labels)
		require(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn, labels)
	}
	for _, term := range required {
		merge(term)
	}
	for _, weighted := range preferred {
		merge(weighted.PodAffinityTerm)
	}
}

// require adds to selector the pod's own value for each of keys that it has.
func require(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator, labels map[string]string) {
	if selector == nil {
		return
	}
	for _, key := range keys {
		value, labelled := labels[key]
		merged := func(r metav1.LabelSelectorRequirement) bool {
			return r.Key == key && r.Operator == operator && slices.Equal(r.Values, []string{value})
		}
		if labelled && !slices.ContainsFunc(selector.MatchExpressions, merged) {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
}

func markGated(pod *corev1.Pod) {
	isScheduled := func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled }
	if len(pod.Spec.SchedulingGates) == 0 || slices.ContainsFunc(pod.Status.Conditions, isScheduled) {
		return
	}
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
		Type:    corev1.PodScheduled,
		Status:  corev1.ConditionFalse,
		Reason:  corev1.PodReasonSchedulingGated,
		Message: "Scheduling is blocked due to non-empty scheduling gates",
	})
}
