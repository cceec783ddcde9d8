package apiext

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StartedAtAnnotation gives a pod that is created on a node its status.startTime, in RFC 3339.
// Preemption spares the older of two equal pods.
const StartedAtAnnotation = "podstorm.io/started-at"

// StartedAt is nil for a pod without a node, or without a readable annotation.
func StartedAt(pod *corev1.Pod) *metav1.Time {
	text := pod.Annotations[StartedAtAnnotation]
	if text == "" || pod.Spec.NodeName == "" {
		return nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil
	}
	return &metav1.Time{Time: at}
}
