package registry

import (
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
)

var pods = &Resource{
	GroupVersion: corev1.SchemeGroupVersion,
	Kind:         "Pod",
	Plural:       "pods",
	ShortNames:   []string{"po"},
	Categories:   []string{"all"},
	Namespaced:   true,
	Actions:      []Action{binding},
	generations:  true,
	fields: map[string]fieldReader{
		"spec.nodeName":            stringField[corev1.Pod]("spec.nodeName"),
		"spec.restartPolicy":       stringField[corev1.Pod]("spec.restartPolicy"),
		"spec.schedulerName":       stringField[corev1.Pod]("spec.schedulerName"),
		"spec.serviceAccountName":  stringField[corev1.Pod]("spec.serviceAccountName"),
		"spec.hostNetwork":         boolField[corev1.Pod]("spec.hostNetwork"),
		"status.phase":             stringField[corev1.Pod]("status.phase"),
		"status.podIP":             stringField[corev1.Pod]("status.podIP"),
		"status.nominatedNodeName": stringField[corev1.Pod]("status.nominatedNodeName"),
	},
	rules: rulesFor[corev1.Pod, *corev1.Pod]{
		Default:        apidefaults.Pod,
		Admit:          admitPod,
		Validate:       apivalidation.Pod,
		ValidateUpdate: apivalidation.PodUpdate,
	},
}

func admitPod(pod *corev1.Pod) error {
	if err := apidefaults.Priority(pod, nil); err != nil {
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, err)
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: apidefaults.QOSClass(pod)}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type:               corev1.PodScheduled,
			Status:             corev1.ConditionFalse,
			Reason:             corev1.PodReasonSchedulingGated,
			Message:            "Scheduling is blocked due to non-empty scheduling gates",
			LastTransitionTime: metav1.Now(),
		}}
	}
	return nil
}
