package whatif

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/moving"
)

// IsUnschedulable says that the scheduler found no node for a pod that still wants one.
func IsUnschedulable(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable
	})
}

// InService says that a node is ready and not cordoned.
func InService(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// Owner names the controller of a pod.
type Owner struct{ namespace, name string }

// OwnerOf is zero for a pod without a controller.
func OwnerOf(pod *corev1.Pod) Owner {
	if reference := metav1.GetControllerOfNoCopy(pod); reference != nil {
		return Owner{pod.Namespace, reference.Name}
	}
	return Owner{}
}

// Whole has the ReplicaSets with as many pods on nodes as they want, so that none is being replaced.
func Whole(snapshot moving.Snapshot) map[Owner]bool {
	bound := map[Owner]int32{}
	for _, pod := range snapshot.Pods {
		if pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil {
			bound[OwnerOf(pod)]++
		}
	}
	whole := map[Owner]bool{}
	for _, object := range snapshot.Objects {
		if set, is := object.(*appsv1.ReplicaSet); is && set.Spec.Replicas != nil {
			owner := Owner{set.Namespace, set.Name}
			whole[owner] = bound[owner] == *set.Spec.Replicas
		}
	}
	return whole
}
