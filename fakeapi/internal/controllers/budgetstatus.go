package controllers

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	podNode       = protofield.In[corev1.Pod]("spec.nodeName")
	podPhase      = protofield.In[corev1.Pod]("status.phase")
	podDeletion   = protofield.In[corev1.Pod]("metadata.deletionTimestamp")
	podOwners     = protofield.In[corev1.Pod]("metadata.ownerReferences")
	ownerKind     = protofield.In[metav1.OwnerReference]("kind")
	ownerName     = protofield.In[metav1.OwnerReference]("name")
	ownerControls = protofield.In[metav1.OwnerReference]("controller")
	// Every kind has its metadata in the same place as a pod.
	annotations = protofield.In[corev1.Pod]("metadata.annotations")
)

// scalable has the kinds of owner that say how many pods they want.
var scalable = map[string]struct {
	resource string
	replicas protofield.Path
}{
	"ReplicaSet":            {"replicasets", protofield.In[appsv1.ReplicaSet]("spec.replicas")},
	"StatefulSet":           {"statefulsets", protofield.In[appsv1.StatefulSet]("spec.replicas")},
	"ReplicationController": {"replicationcontrollers", protofield.In[corev1.ReplicationController]("spec.replicas")},
}

type owner struct{ kind, name string }

// tally counts the pods that a budget selects.
type tally struct {
	pods, healthy int32
	owners        map[owner]int32
}

func (t *tally) count(pod []byte, step int32) {
	t.pods += step
	if isHealthy(pod) {
		t.healthy += step
	}
	for reference := range podOwners.Each(pod) {
		if ownerControls.Bool(reference) {
			o := owner{string(ownerKind.Bytes(reference)), string(ownerName.Bytes(reference))}
			if t.owners[o] += step; t.owners[o] == 0 {
				delete(t.owners, o)
			}
		}
	}
}

// isHealthy stands in for the Ready condition, which no kubelet sets.
func isHealthy(pod []byte) bool {
	phase := corev1.PodPhase(podPhase.Bytes(pod))
	return len(podNode.Bytes(pod)) > 0 && podDeletion.Bytes(pod) == nil && phase != corev1.PodSucceeded && phase != corev1.PodFailed
}

func (b *budget) status(s *store.Store) policyv1.PodDisruptionBudgetStatus {
	status := *b.Status.DeepCopy()
	status.ObservedGeneration, status.CurrentHealthy, status.DisruptionsAllowed = b.Generation, b.healthy, 0
	condition := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason, ObservedGeneration: b.Generation,
	}
	var err error
	if status.ExpectedPods, status.DesiredHealthy, err = b.wanted(s); err != nil {
		condition.Reason, condition.Message = policyv1.SyncFailedReason, err.Error()
	} else if status.ExpectedPods > 0 && b.healthy > status.DesiredHealthy {
		status.DisruptionsAllowed = b.healthy - status.DesiredHealthy
		condition.Status, condition.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	return status
}

// wanted returns how many pods there should be, and how many of them healthy.
func (b *budget) wanted(s *store.Store) (expected, healthy int32, err error) {
	least, most := b.Spec.MinAvailable, b.Spec.MaxUnavailable
	switch {
	case least == nil && most == nil:
		return 0, 0, nil
	case least != nil && least.Type == intstr.Int:
		return b.pods, least.IntVal, nil
	}
	if expected, err = b.scale(s); err != nil {
		return 0, 0, err
	}
	share, err := intstr.GetScaledValueFromIntOrPercent(cmp.Or(least, most), int(expected), true)
	if most != nil {
		share = max(int(expected)-share, 0)
	}
	return expected, int32(share), err
}

// scale adds up the replicas of the pods' owners. As in Kubernetes, a pod without one adds nothing.
func (b *budget) scale(s *store.Store) (total int32, err error) {
	var floor int32
	byName := func(a, b owner) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) }
	for _, o := range slices.SortedFunc(maps.Keys(b.owners), byName) {
		kind := scalable[o.kind]
		stored := s.Get(keyspace.Key(kind.resource, b.Namespace, o.name))
		if stored == nil {
			return 0, fmt.Errorf("found no %s %s to say how many pods are expected", o.kind, o.name)
		}
		if _, inert := annotations.Lookup(stored, apiext.InertAnnotation); !inert {
			replicas, _ := binary.Uvarint(kind.replicas.Bytes(stored))
			total += int32(replicas)
			continue
		}
		// An inert owner wants the pods that a storm gave it. Nothing replaces one
		// that is evicted, so it must stay expected, or the budget would never run out.
		total += b.owners[o]
		if b.Status.ObservedGeneration == b.Generation {
			floor = b.Status.ExpectedPods
		}
	}
	return max(total, floor), nil
}
