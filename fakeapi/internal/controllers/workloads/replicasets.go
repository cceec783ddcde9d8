package workloads

import (
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// finishedKept bounds what a ReplicaSet leaves behind while its pods keep failing.
const finishedKept = 1000

type replicaSets struct{ keeper }

// NewReplicaSets returns the controller of ReplicaSets.
func NewReplicaSets(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &replicaSets{newKeeper(s, r, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), "replicasets")}
}

func (r *replicaSets) Plan(now time.Time) ([][]registry.Write, error) {
	if err := r.catchUp(now); err != nil {
		return nil, err
	}
	return r.Work(now, r.planSet)
}

func (r *replicaSets) planSet(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	set, err := reconcile.Decode[appsv1.ReplicaSet](r.owners[key])
	if set == nil || err != nil {
		return nil, err
	}
	b := r.broodOf(set.UID)
	if released, err := release(b, set, set.Spec.Selector); len(released) > 0 || err != nil {
		return released, err
	}
	r.AddAt(key, b.warm(set.Spec.MinReadySeconds, now))
	missing := int(*set.Spec.Replicas) - len(b.active)
	doomed := b.leastMissed(-missing)
	if excess := len(b.finished) - finishedKept; excess > 0 {
		doomed = append(doomed, slices.SortedFunc(maps.Values(b.finished), oldestFirst)[:excess]...)
	}
	groups, err := deleteAll(doomed, nil)
	groups = append(groups, r.create(set, missing, now, func(int) *corev1.Pod { return podFrom(set, &set.Spec.Template) })...)

	before := set.Status
	set.Status = appsv1.ReplicaSetStatus{
		ObservedGeneration: set.Generation, Replicas: int32(len(b.active)), FullyLabeledReplicas: int32(len(b.active)),
		ReadyReplicas: b.ready, AvailableReplicas: b.ready - int32(len(b.warming)),
	}
	if b.stopping > 0 {
		set.Status.TerminatingReplicas = new(b.stopping)
	}
	if b.refusal != "" {
		set.Status.Conditions = []appsv1.ReplicaSetCondition{{
			Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate", Message: b.refusal, LastTransitionTime: metav1.NewTime(now),
		}}
		if i := slices.IndexFunc(before.Conditions, isReplicaFailure); i >= 0 {
			set.Status.Conditions[0].LastTransitionTime = before.Conditions[i].LastTransitionTime
		}
	}
	return withStatus(groups, set, before, set.Status), err
}

func isReplicaFailure(c appsv1.ReplicaSetCondition) bool {
	return c.Type == appsv1.ReplicaSetReplicaFailure
}
