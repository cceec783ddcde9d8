package manifest

import (
	"cmp"
	"iter"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
)

// CheckController reports what the API server would refuse outside the pod template.
func (w *Workload) CheckController() {
	if w.Name == "" {
		w.Manifest.At("metadata.name").Problemf("is missing: give the %s a name", w.Kind)
	}
	if w.Replicas < 0 {
		w.Manifest.Key("spec").Problemf("asks for %d pods: give 0 or more", w.Replicas)
	}
	switch policy := w.Template.Spec.RestartPolicy; {
	case w.Kind == "Pod":
	case w.job == nil:
		w.checkSelector()
		w.checkClaimTemplates()
	case policy != corev1.RestartPolicyNever && policy != corev1.RestartPolicyOnFailure:
		w.TemplateAt.At("spec.restartPolicy").Problemf("a job's pods must end: give Never or OnFailure")
	}
}

func (w *Workload) checkClaimTemplates() {
	if w.statefulSet == nil {
		return
	}
	for i, template := range w.statefulSet.Spec.VolumeClaimTemplates {
		claim := newClaim(metav1.NamespaceDefault, template.Name, template.ObjectMeta, &template.Spec)
		validate(w.Manifest.At("spec.volumeClaimTemplates").Index(i), claim)
	}
}

func (w *Workload) checkSelector() {
	at := w.Manifest.At("spec.selector")
	switch selector, err := metav1.LabelSelectorAsSelector(w.Selector); {
	case err != nil:
		at.Problemf("%v", err)
	case w.Selector == nil || selector.Empty():
		at.Problemf("is missing or empty: give matchLabels with the template's labels")
	case !selector.Matches(labels.Set(w.Template.Labels)):
		at.Problemf("%s does not match the template's labels: make them agree", selector)
	}
}

// Admit returns one of the workload's pods as the API server would store it,
// and reports what the server would refuse.
func (w *Workload) Admit(pod *corev1.Pod, classes iter.Seq[*schedulingv1.PriorityClass]) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Name = cmp.Or(pod.Name, "template")
	if err := apidefaults.Priority(pod, classes); err != nil {
		w.TemplateAt.At("spec.priorityClassName").Problemf("%v: a pod takes its priority from a PriorityClass, so declare one and name it", err)
	}
	apidefaults.Pod(pod)
	for _, err := range apivalidation.Pod(pod) {
		place := w.TemplateAt.At(err.Field)
		switch err.Field {
		case "metadata.generateName": // made from the name, which has the same fault
			continue
		case "metadata.namespace", "metadata.name":
			place = w.Manifest.At(err.Field)
		}
		place.Problemf("%s", err.ErrorBody())
	}
	return pod
}
