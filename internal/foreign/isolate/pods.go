package isolate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (w *rewriter) pod(template string, original *corev1.Pod) *corev1.Pod {
	pod := original.DeepCopy()
	w.Mark(pod)
	pod.Namespace, pod.Finalizers = w.namespace(pod.Namespace), nil
	spec := &pod.Spec
	spec.SchedulerName = w.name(schedulerOf(original))
	spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: Label, Operator: corev1.TolerationOpEqual, Value: w.ID, Effect: corev1.TaintEffectNoSchedule})
	if w.NodeSelector {
		spec.NodeSelector = with(spec.NodeSelector, Label, w.ID)
	}
	// No kubelet would end a preempted pod's grace period.
	spec.TerminationGracePeriodSeconds = new(int64(0))
	spec.ServiceAccountName, spec.DeprecatedServiceAccount, spec.AutomountServiceAccountToken = ServiceAccount, "", new(false)
	if class := cmp.Or(spec.PriorityClassName, w.defaultPriority); w.priorityClasses[class] {
		if spec.PriorityClassName = w.name(class); spec.Priority != nil {
			spec.Priority = new(w.lowered(*spec.Priority))
		}
	}
	for _, volume := range spec.Volumes {
		if volume.Ephemeral != nil {
			w.refuse("the template %s has the ephemeral volume %s, for which the cluster would make real disks: name a claim instead", template, volume.Name)
		}
	}
	if affinity := spec.Affinity; affinity != nil {
		w.terms(affinity.PodAffinity)
		w.terms((*corev1.PodAffinity)(affinity.PodAntiAffinity))
	}
	return pod
}

func (w *rewriter) terms(rules *corev1.PodAffinity) {
	if rules == nil {
		return
	}
	for i := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
		w.term(&rules.RequiredDuringSchedulingIgnoredDuringExecution[i])
	}
	for i := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
		w.term(&rules.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm)
	}
}

// term keeps to the run's namespaces: an anti-affinity that reached further would turn real pods away.
func (w *rewriter) term(term *corev1.PodAffinityTerm) {
	w.rename(term.Namespaces)
	selector := term.NamespaceSelector
	if selector == nil {
		return
	}
	if name, byName := selector.MatchLabels[corev1.LabelMetadataName]; byName {
		selector.MatchLabels[corev1.LabelMetadataName] = w.name(name)
	}
	for _, requirement := range selector.MatchExpressions {
		if requirement.Key == corev1.LabelMetadataName {
			w.rename(requirement.Values)
		}
	}
	metav1.AddLabelToSelector(selector, Label, w.ID)
}

func (w *rewriter) rename(names []string) {
	for i := range names {
		names[i] = w.name(names[i])
	}
}
