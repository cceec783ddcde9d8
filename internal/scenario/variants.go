package scenario

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

const variantLabel = "podstorm.io/variant"

// variantsOf returns the pods that a workload takes in turn, and the owners that they need.
func variantsOf(p *profile.Profile, w profile.Workload) (pods []*corev1.Pod, owners []apikinds.Object) {
	template := p.PodOf(w)
	if w.Variants == 0 {
		return []*corev1.Pod{template}, nil
	}
	owner := p.ReplicaSetOf(template)
	for i := range w.Variants {
		name, pod := w.Name+"-v"+strconv.Itoa(i), template.DeepCopy()
		for _, selector := range selectorsOf(&pod.Spec) {
			if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Empty() && parsed.Matches(labels.Set(template.Labels)) {
				metav1.AddLabelToSelector(selector, variantLabel, name)
			}
		}
		metav1.SetMetaDataLabel(&pod.ObjectMeta, variantLabel, name)
		if owner != nil {
			owners = append(owners, ownerOfVariant(owner, pod, name))
		}
		pods = append(pods, pod)
	}
	return pods, owners
}

// ownerOfVariant hands pod over to a copy of its owner that selects the variant alone.
func ownerOfVariant(original *appsv1.ReplicaSet, pod *corev1.Pod, variant string) *appsv1.ReplicaSet {
	owner := original.DeepCopy()
	owner.Name += "-" + variant
	metav1.AddLabelToSelector(owner.Spec.Selector, variantLabel, variant)
	metav1.SetMetaDataLabel(&owner.Spec.Template.ObjectMeta, variantLabel, variant)
	reference := metav1.GetControllerOfNoCopy(pod)
	reference.Name, reference.UID = owner.Name, types.UID(owner.Name)
	return owner
}

// selectorsOf returns those of the pod's spread constraints and affinity terms. Any may be nil.
func selectorsOf(spec *corev1.PodSpec) (selectors []*metav1.LabelSelector) {
	for _, constraint := range spec.TopologySpreadConstraints {
		selectors = append(selectors, constraint.LabelSelector)
	}
	if spec.Affinity == nil {
		return selectors
	}
	for _, rules := range []*corev1.PodAffinity{spec.Affinity.PodAffinity, (*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity)} {
		if rules == nil {
			continue
		}
		for _, term := range rules.RequiredDuringSchedulingIgnoredDuringExecution {
			selectors = append(selectors, term.LabelSelector)
		}
		for _, weighted := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
			selectors = append(selectors, weighted.PodAffinityTerm.LabelSelector)
		}
	}
	return selectors
}
