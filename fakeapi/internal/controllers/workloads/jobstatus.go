package workloads

import (
	"math"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// report sets the rest of the status, and returns when the Job's deadline ends, if one runs.
func (j job) report(b *brood, now time.Time) (deadline time.Time) {
	s := &j.Status
	s.Active, s.Ready, s.Terminating = int32(len(b.active)), new(b.ready), new(b.stopping)
	if !j.has(batchv1.JobFailureTarget) && !j.has(batchv1.JobSuccessCriteriaMet) {
		j.reportSuspension(now)
		deadline = j.judge(now)
	}
	if len(b.active)+len(b.uncounted) > 0 || b.stopping > 0 {
		return deadline
	}
	if target := j.condition(batchv1.JobFailureTarget); target != nil {
		j.set(batchv1.JobFailed, corev1.ConditionTrue, target.Reason, target.Message, now)
	} else if met := j.condition(batchv1.JobSuccessCriteriaMet); met != nil && !j.has(batchv1.JobComplete) {
		j.set(batchv1.JobComplete, corev1.ConditionTrue, met.Reason, met.Message, now)
		s.CompletionTime = new(metav1.NewTime(now))
	}
	return deadline
}

func (j job) reportSuspension(now time.Time) {
	switch {
	case ptr.Deref(j.Spec.Suspend, false):
		j.set(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended", now)
		j.Status.StartTime = nil
		return
	case j.has(batchv1.JobSuspended):
		j.set(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed", now)
	}
	if j.Status.StartTime == nil {
		j.Status.StartTime = new(metav1.NewTime(now))
	}
}

func (j job) judge(now time.Time) (deadline time.Time) {
	s := &j.Status
	succeeded, failed := s.Succeeded+int32(len(s.UncountedTerminatedPods.Succeeded)), s.Failed+int32(len(s.UncountedTerminatedPods.Failed))
	if seconds := j.Spec.ActiveDeadlineSeconds; seconds != nil && s.StartTime != nil {
		deadline = s.StartTime.Add(time.Duration(min(*seconds, math.MaxInt32)) * time.Second)
	}
	switch completions := j.Spec.Completions; {
	case j.Spec.BackoffLimit != nil && failed > *j.Spec.BackoffLimit:
		j.set(batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit", now)
	// Pods get no index here, so one has failed too often only when all of them could have.
	case j.Spec.BackoffLimitPerIndex != nil && int64(failed) > int64(*j.Spec.BackoffLimitPerIndex)*int64(ptr.Deref(completions, 0)):
		j.set(batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonFailedIndexes, "Job has failed indexes", now)
	case s.Active == 0 && (completions == nil && succeeded > 0 || completions != nil && succeeded >= *completions):
		j.set(batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods", now)
	case !deadline.IsZero() && !now.Before(deadline):
		j.set(batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline", now)
	default:
		return deadline
	}
	return time.Time{}
}

// expiry is when a finished Job is to be deleted, or zero.
func (j job) expiry() time.Time {
	for _, kind := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobFailed} {
		if ttl := j.Spec.TTLSecondsAfterFinished; ttl != nil && j.has(kind) {
			return j.condition(kind).LastTransitionTime.Add(time.Duration(*ttl) * time.Second)
		}
	}
	return time.Time{}
}

// condition returns nil unless it is true.
func (j job) condition(kind batchv1.JobConditionType) *batchv1.JobCondition {
	for _, c := range j.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

func (j job) has(kind batchv1.JobConditionType) bool { return j.condition(kind) != nil }

func (j job) set(kind batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string, now time.Time) {
	if j.has(kind) == (status == corev1.ConditionTrue) {
		return
	}
	at := metav1.NewTime(now)
	j.Status.Conditions = slices.DeleteFunc(j.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind })
	j.Status.Conditions = append(j.Status.Conditions, batchv1.JobCondition{
		Type: kind, Status: status, Reason: reason, Message: message, LastProbeTime: at, LastTransitionTime: at,
	})
}
