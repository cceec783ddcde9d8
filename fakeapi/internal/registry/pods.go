package registry

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apiext"
)

var pods = &Resource{
	GroupVersion:       corev1.SchemeGroupVersion,
	Kind:               "Pod",
	Plural:             "pods",
	ShortNames:         []string{"po"},
	Categories:         inAll,
	Namespaced:         true,
	New:                func() Object { return &corev1.Pod{} },
	Actions:            []Action{binding, eviction},
	AnswersWithDeleted: true,
	generations:        true,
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
	admit:       admitPod,
	admitUpdate: admitPodUpdate,
}

func admitPod(r *Registry, object Object) error {
	pod := object.(*corev1.Pod)
	if err := r.admitPriority(pod); err != nil {
		return err
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: apidefaults.QOSClass(pod), StartTime: apiext.StartedAt(pod)}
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

// admitPodUpdate lets an update leave out what admission added, and give the address in either field.
func admitPodUpdate(_ *Registry, updated, old Object) error {
	spec, oldSpec := &updated.(*corev1.Pod).Spec, &old.(*corev1.Pod).Spec
	spec.Priority = cmp.Or(spec.Priority, oldSpec.Priority)
	spec.PreemptionPolicy = cmp.Or(spec.PreemptionPolicy, oldSpec.PreemptionPolicy)
	status := &updated.(*corev1.Pod).Status
	status.QOSClass = cmp.Or(status.QOSClass, old.(*corev1.Pod).Status.QOSClass)
	if status.PodIP == "" && len(status.PodIPs) > 0 {
		status.PodIP = status.PodIPs[0].IP
	} else if status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP) {
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
	return nil
}
