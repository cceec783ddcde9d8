package worker

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/podstorm/podstorm/engine"
)

type statusPatch struct {
	Conditions []corev1.PodCondition `json:"conditions,omitempty"`
	Nomination *string               `json:"nominatedNodeName,omitempty"`
}

// patchStatus meets a conflict unless the server still has this version of the pod.
func patchStatus(ctx context.Context, pods corev1client.PodInterface, pod *corev1.Pod, status statusPatch) error {
	var patch struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Status statusPatch `json:"status"`
	}
	patch.Metadata.ResourceVersion, patch.Status = pod.ResourceVersion, status
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{}, "status")
	return err
}

func scheduledCondition(pod *corev1.Pod) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func shows(pod *corev1.Pod, failure *engine.Failure) bool {
	if failure.Nomination != nil && *failure.Nomination != pod.Status.NominatedNodeName {
		return false
	}
	c := scheduledCondition(pod)
	return failure.Reason == "" || c.Status == corev1.ConditionFalse && c.Reason == failure.Reason && c.Message == failure.Message
}

func patchFor(pod *corev1.Pod, failure *engine.Failure) statusPatch {
	if failure.Reason == "" {
		return statusPatch{Nomination: failure.Nomination}
	}
	condition := corev1.PodCondition{
		Type:               corev1.PodScheduled,
		Status:             corev1.ConditionFalse,
		Reason:             failure.Reason,
		Message:            failure.Message,
		ObservedGeneration: failure.Pod.Generation,
		LastTransitionTime: metav1.Now(),
	}
	if old := scheduledCondition(pod); old.Status == corev1.ConditionFalse {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	return statusPatch{[]corev1.PodCondition{condition}, failure.Nomination}
}
