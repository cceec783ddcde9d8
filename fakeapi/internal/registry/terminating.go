package registry

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// longestGrace is a century in seconds. Much more would overflow a time.Duration.
const longestGrace = 100 * 365 * 24 * 60 * 60

// mayLinger says that an object is marked as terminating before it goes, even if that is at once.
func mayLinger(object Object) bool {
	switch object.(type) {
	case *corev1.Pod, *corev1.Namespace:
		return true
	}
	return len(object.GetFinalizers()) > 0
}

// gracePeriod is in seconds. Only a pod that a kubelet may be running has one.
func (r *Registry) gracePeriod(object Object, asked *int64) int64 {
	pod, isPod := object.(*corev1.Pod)
	if !isPod || !r.kubelets || pod.Spec.NodeName == "" || (hasEnded(pod.Status.Phase) && pod.DeletionTimestamp == nil) {
		return 0
	}
	seconds := *cmp.Or(asked, pod.DeletionGracePeriodSeconds, pod.Spec.TerminationGracePeriodSeconds, new(int64))
	if seconds < 0 {
		return 1
	}
	return min(seconds, longestGrace)
}

// markTerminating starts a grace period, or shortens the one that has begun.
func markTerminating(object Object, grace int64) {
	now := time.Now()
	deadline := now.Add(time.Duration(grace) * time.Second)
	if earlier, granted := object.GetDeletionTimestamp(), object.GetDeletionGracePeriodSeconds(); earlier != nil && granted != nil {
		if grace >= *granted {
			return
		}
		if deadline = earlier.Add(time.Duration(grace-*granted) * time.Second); deadline.Before(now) {
			// Time is up, but only a period of zero may skip the kubelet.
			deadline, grace = now, min(grace, 1)
		}
	} else if generation := object.GetGeneration(); generation > 0 {
		object.SetGeneration(generation + 1)
	}
	object.SetDeletionTimestamp(&metav1.Time{Time: deadline})
	object.SetDeletionGracePeriodSeconds(&grace)
}

// checkTermination lets only a delete make an object terminating, and then allows no new finalizer.
func checkTermination(updated, old Object) field.ErrorList {
	if old.GetDeletionTimestamp() != nil {
		return metavalidation.ValidateNoNewFinalizers(updated.GetFinalizers(), old.GetFinalizers(), field.NewPath("metadata", "finalizers"))
	}
	if deadline := updated.GetDeletionTimestamp(); deadline != nil {
		return field.ErrorList{field.Invalid(field.NewPath("metadata", "deletionTimestamp"), deadline, metavalidation.FieldImmutableErrorMsg)}
	}
	return nil
}

// isReleased says that an object is terminating, and that nothing holds it.
func (r *Registry) isReleased(tx store.Tx, object Object) bool {
	grace := object.GetDeletionGracePeriodSeconds()
	if object.GetDeletionTimestamp() == nil || len(object.GetFinalizers()) > 0 || (grace != nil && *grace > 0) {
		return false
	}
	_, isNamespace := object.(*corev1.Namespace)
	return !isNamespace || r.isEmpty(tx, object.GetName())
}

var collectorFinalizers = map[metav1.DeletionPropagation]string{
	metav1.DeletePropagationOrphan:     metav1.FinalizerOrphanDependents,
	metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents,
}

func isCollectorFinalizer(name string) bool {
	return name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents
}

// setCollectorFinalizer tells the garbage collector what to do with the object's dependents.
// The options decide, or else a finalizer that is there already, or else the kind.
func setCollectorFinalizer(resource *Resource, object Object, options *metav1.DeleteOptions) {
	finalizers, policy := object.GetFinalizers(), metav1.DeletePropagationBackground
	switch orphan := options.OrphanDependents; { //nolint:staticcheck // Old clients still send it.
	case resource.ownsNothing:
		return
	case options.PropagationPolicy != nil:
		policy = *options.PropagationPolicy
	case orphan == nil && slices.ContainsFunc(finalizers, isCollectorFinalizer):
		return
	case orphan == nil && resource.orphans, orphan != nil && *orphan:
		policy = metav1.DeletePropagationOrphan
	}
	wanted := collectorFinalizers[policy]
	finalizers = slices.DeleteFunc(finalizers, func(name string) bool { return isCollectorFinalizer(name) && name != wanted })
	if wanted != "" && !slices.Contains(finalizers, wanted) {
		finalizers = append(finalizers, wanted)
	}
	object.SetFinalizers(finalizers)
}
