package workloads

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Reasons of the Progressing condition.
const (
	progressing = "ReplicaSetUpdated"
	rolledOut   = "NewReplicaSetAvailable"
	timedOut    = "ProgressDeadlineExceeded"
	paused      = "DeploymentPaused"
	createError = "ReplicaSetCreateError"
)

// report sets the Deployment's status, and returns when its progress deadline ends, if one runs.
func (r *rollout) report(now time.Time) time.Time {
	before := r.Status
	s := &r.Status
	*s = appsv1.DeploymentStatus{ObservedGeneration: r.Generation, Conditions: before.Conditions, CollisionCount: before.CollisionCount}
	var failure *appsv1.ReplicaSetCondition
	var asked int64
	for _, set := range r.sets() {
		s.Replicas += set.Status.Replicas
		s.ReadyReplicas += set.Status.ReadyReplicas
		s.AvailableReplicas += set.Status.AvailableReplicas
		asked += int64(size(set))
		if i := slices.IndexFunc(set.Status.Conditions, isReplicaFailure); i >= 0 {
			failure = &set.Status.Conditions[i]
		}
	}
	s.UnavailableReplicas = int32(min(max(asked-int64(s.AvailableReplicas), 0), math.MaxInt32))
	if r.current != nil {
		s.UpdatedReplicas = r.current.Status.Replicas
	}

	if int(s.AvailableReplicas) >= r.want-r.unavailable {
		condition(r.Deployment, appsv1.DeploymentAvailable).set(corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.", now)
	} else {
		condition(r.Deployment, appsv1.DeploymentAvailable).set(corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.", now)
	}
	if failure != nil {
		condition(r.Deployment, appsv1.DeploymentReplicaFailure).set(corev1.ConditionTrue, failure.Reason, failure.Message, now)
	} else {
		s.Conditions = slices.DeleteFunc(s.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == appsv1.DeploymentReplicaFailure })
	}
	return r.reportProgress(&before, now)
}

func (r *rollout) reportProgress(before *appsv1.DeploymentStatus, now time.Time) (deadline time.Time) {
	if r.Spec.Paused {
		condition(r.Deployment, appsv1.DeploymentProgressing).set(corev1.ConditionUnknown, paused, "Deployment is paused", now)
	}
	if r.Spec.Paused || r.current == nil {
		return deadline
	}
	s, c := &r.Status, condition(r.Deployment, appsv1.DeploymentProgressing)
	about := func(verb string) string { return fmt.Sprintf("ReplicaSet %q %s.", r.current.Name, verb) }
	done := about("has successfully progressed")
	advanced := s.ObservedGeneration != before.ObservedGeneration || s.UpdatedReplicas > before.UpdatedReplicas ||
		s.AvailableReplicas > before.AvailableReplicas || s.Replicas-s.UpdatedReplicas < before.Replicas-before.UpdatedReplicas
	// Once a rollout is over, losing a pod does not begin another.
	over := s.Replicas == s.UpdatedReplicas && (c.Message == done || int(s.Replicas) == r.want && int(s.AvailableReplicas) == r.want)
	switch {
	case over:
		c.set(corev1.ConditionTrue, rolledOut, done, now)
		return deadline
	case advanced || c.Reason != progressing && c.Reason != timedOut:
		c.set(corev1.ConditionTrue, progressing, about("is progressing"), now)
		c.LastUpdateTime = metav1.NewTime(now).Rfc3339Copy()
	case c.Reason == timedOut:
		return deadline
	}
	// The stored time lacks the part of a second.
	deadline = c.LastUpdateTime.Add(time.Duration(ptr.Deref(r.Spec.ProgressDeadlineSeconds, 0))*time.Second + time.Second)
	if now.Before(deadline) {
		return deadline
	}
	c.set(corev1.ConditionFalse, timedOut, about("has timed out progressing"), now)
	return time.Time{}
}

type deploymentCondition struct{ *appsv1.DeploymentCondition }

// condition finds or adds one.
func condition(d *appsv1.Deployment, kind appsv1.DeploymentConditionType) deploymentCondition {
	i := slices.IndexFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
	if i < 0 {
		i, d.Status.Conditions = len(d.Status.Conditions), append(d.Status.Conditions, appsv1.DeploymentCondition{Type: kind})
	}
	return deploymentCondition{&d.Status.Conditions[i]}
}

func (c deploymentCondition) set(status corev1.ConditionStatus, reason, message string, now time.Time) {
	if c.Status != status {
		c.LastTransitionTime = metav1.NewTime(now)
	}
	if c.Status != status || c.Reason != reason {
		c.LastUpdateTime = metav1.NewTime(now)
	}
	c.Status, c.Reason, c.Message = status, reason, message
}
