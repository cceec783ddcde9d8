package apidefaults

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func deployment(spec *appsv1.DeploymentSpec) {
	fillPointer(&spec.Replicas, 1)
	fillPointer(&spec.RevisionHistoryLimit, 10)
	fillPointer(&spec.ProgressDeadlineSeconds, 600)
	strategy := &spec.Strategy
	if fill(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType); strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		fillPointer(&strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
	podSpec(&spec.Template.Spec)
}

func daemonSet(spec *appsv1.DaemonSetSpec) {
	fillPointer(&spec.RevisionHistoryLimit, 10)
	strategy := &spec.UpdateStrategy
	if fill(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType); strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
		fillPointer(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
	}
	podSpec(&spec.Template.Spec)
}

func job(job *batchv1.Job) {
	spec := &job.Spec
	if spec.Parallelism == nil {
		fillPointer(&spec.Completions, 1)
	}
	fillPointer(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		fillPointer(&spec.BackoffLimit, math.MaxInt32)
	}
	fillPointer(&spec.BackoffLimit, 6)
	fillPointer(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	fillPointer(&spec.Suspend, false)
	fillPointer(&spec.ManualSelector, false)
	if policy := spec.PodFailurePolicy; policy != nil {
		fillPointer(&spec.PodReplacementPolicy, batchv1.Failed)
		for _, rule := range policy.Rules {
			for i := range rule.OnPodConditions {
				fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
			}
		}
	}
	fillPointer(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	labelAsItsPods(job)
	podSpec(&spec.Template.Spec)
}

// labelAsItsPods shares the template's map, so that the Job also gets the labels that JobSelector adds.
func labelAsItsPods(job *batchv1.Job) {
	if len(job.Labels) == 0 {
		job.Labels = job.Spec.Template.Labels
	}
}

// JobLabels are those that mark the pods of a Job whose selector is generated.
func JobLabels(job *batchv1.Job) map[string]string {
	return map[string]string{
		batchv1.JobNameLabel: job.Name, "job-name": job.Name,
		batchv1.ControllerUidLabel: string(job.UID), "controller-uid": string(job.UID),
	}
}

// JobSelector makes a new, defaulted Job that has its UID select only its own pods, unless its selector is manual.
func JobSelector(job *batchv1.Job) {
	spec := &job.Spec
	if *spec.ManualSelector {
		return
	}
	fillLabels(&spec.Template.Labels, JobLabels(job))
	labelAsItsPods(job)
	fillPointer(&spec.Selector, metav1.LabelSelector{})
	fillLabels(&spec.Selector.MatchLabels, map[string]string{batchv1.ControllerUidLabel: string(job.UID)})
}

func fillLabels(labels *map[string]string, from map[string]string) {
	if *labels == nil {
		*labels = map[string]string{}
	}
	for key, value := range from {
		if _, present := (*labels)[key]; !present {
			(*labels)[key] = value
		}
	}
}
