package registry

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	conditionType   = protofield.In[corev1.PodCondition]("type")
	conditionStatus = protofield.In[corev1.PodCondition]("status")
)

// Ready says whether a pod, in protobuf, has the Ready condition or, without
// kubelets, is bound and has not ended. A terminating pod may still be ready.
func (r *Registry) Ready(pod []byte) bool {
	if !r.kubelets {
		return len(protofield.PodNode.Bytes(pod)) > 0 && !hasEnded(corev1.PodPhase(protofield.PodPhase.Bytes(pod)))
	}
	for condition := range protofield.PodConditions.Each(pod) {
		if string(conditionType.Bytes(condition)) == string(corev1.PodReady) {
			return string(conditionStatus.Bytes(condition)) == string(corev1.ConditionTrue)
		}
	}
	return false
}

func hasEnded(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
