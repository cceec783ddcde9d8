package apivalidation

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/internal/apidefaults"
)

func (c *checker) deployment(deployment *appsv1.Deployment) {
	c.metadata(&deployment.ObjectMeta, true)
	at, spec := c.root("spec"), &deployment.Spec
	c.replicated("deployment", "ReplicaSet", spec.Replicas, spec.Selector, &spec.Template)
	c.notNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	c.notNegative(at.child("revisionHistoryLimit"), spec.RevisionHistoryLimit)
	c.notNegative(at.child("progressDeadlineSeconds"), spec.ProgressDeadlineSeconds)
	if deadline := *spec.ProgressDeadlineSeconds; deadline <= spec.MinReadySeconds {
		invalid(c, at.child("progressDeadlineSeconds"), deadline, "must be greater than minReadySeconds")
	}
	c.deploymentStrategy(at.child("strategy"), &spec.Strategy)
}

func (c *checker) deploymentStrategy(at path, strategy *appsv1.DeploymentStrategy) {
	rolling := at.child("rollingUpdate")
	switch strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		if strategy.RollingUpdate != nil {
			c.forbidden(rolling, "may not be specified when strategy `type` is 'Recreate'")
		}
	case appsv1.RollingUpdateDeploymentStrategyType:
		unavailable, surge := strategy.RollingUpdate.MaxUnavailable, strategy.RollingUpdate.MaxSurge
		c.countOrPercent(rolling.child("maxUnavailable"), unavailable)
		c.countOrAnyPercent(rolling.child("maxSurge"), surge)
		if isZero(unavailable) && isZero(surge) {
			invalid(c, rolling.child("maxUnavailable"), unavailable, "may not be 0 when `maxSurge` is 0")
		}
	default:
		c.add(field.NotSupported(at.Path, strategy, []appsv1.DeploymentStrategyType{appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType}))
	}
}

func isZero(value *intstr.IntOrString) bool { return strings.Trim(value.String(), "0%") == "" }

func (c *checker) daemonSet(set *appsv1.DaemonSet) {
	c.metadata(&set.ObjectMeta, true)
	at, spec := c.root("spec"), &set.Spec
	c.refuseEmpty("daemonset", spec.Selector)
	c.selected(spec.Selector, &spec.Template)
	c.restarting("DaemonSet", &spec.Template)
	c.notNegative(at.child("minReadySeconds"), &spec.MinReadySeconds)
	c.notNegative(at.child("revisionHistoryLimit"), spec.RevisionHistoryLimit)
	switch at, strategy := at.child("updateStrategy"), &spec.UpdateStrategy; strategy.Type {
	case appsv1.OnDeleteDaemonSetStrategyType:
	case appsv1.RollingUpdateDaemonSetStrategyType:
		c.daemonRollout(at.child("rollingUpdate"), strategy.RollingUpdate)
	default:
		c.add(field.NotSupported(at.Path, strategy, []appsv1.DaemonSetUpdateStrategyType{appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType}))
	}
}

func (c *checker) daemonRollout(at path, rollout *appsv1.RollingUpdateDaemonSet) {
	c.countOrPercent(at.child("maxUnavailable"), rollout.MaxUnavailable)
	c.countOrPercent(at.child("maxSurge"), rollout.MaxSurge)
	switch noUnavailable, noSurge := isZero(rollout.MaxUnavailable), isZero(rollout.MaxSurge); {
	case noUnavailable && noSurge:
		c.required(at.child("maxUnavailable"), "cannot be 0 when maxSurge is 0")
	case !noUnavailable && !noSurge:
		invalid(c, at.child("maxSurge"), rollout.MaxSurge, "may not be set when maxUnavailable is non-zero")
	}
}

func (c *checker) job(job *batchv1.Job) {
	c.metadata(&job.ObjectMeta, true)
	at, spec := c.root("spec"), &job.Spec
	c.notNegative(at.child("parallelism"), spec.Parallelism)
	c.notNegative(at.child("completions"), spec.Completions)
	c.notNegative(at.child("backoffLimit"), spec.BackoffLimit)
	c.notNegative(at.child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	if deadline := spec.ActiveDeadlineSeconds; deadline != nil && *deadline < 0 {
		invalid(c, at.child("activeDeadlineSeconds"), *deadline, negative)
	}
	oneOf(c, at.child("completionMode"), *spec.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	if *spec.CompletionMode == batchv1.IndexedCompletion && spec.Completions == nil {
		c.required(at.child("completions"), "when completion mode is Indexed")
	}
	if spec.Selector == nil {
		c.required(at.child("selector"), "")
	}
	c.selected(spec.Selector, &spec.Template)
	if spec.Template.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		c.required(at.child("template").child("spec").child("restartPolicy"), `valid values: "OnFailure", "Never"`)
	} else {
		oneOf(c, at.child("template").child("spec").child("restartPolicy"), spec.Template.Spec.RestartPolicy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	}
	if job.ResourceVersion == "" && !*spec.ManualSelector {
		c.generatedSelector(at, job)
	}
}

// generatedSelector refuses a new Job that has chosen what apidefaults.JobSelector would.
func (c *checker) generatedSelector(at path, job *batchv1.Job) {
	generated, given := apidefaults.JobLabels(job), job.Spec.Template.Labels
	for _, key := range slices.Sorted(maps.Keys(generated)) {
		if given[key] != generated[key] {
			invalid(c, at.child("template").child("metadata").child("labels").key(key), given, "must be '"+generated[key]+"'")
		}
	}
	if selector, err := metav1.LabelSelectorAsSelector(job.Spec.Selector); err == nil && !selector.Matches(labels.Set(generated)) {
		invalid(c, at.child("selector"), job.Spec.Selector, "`selector` not auto-generated")
	}
}

func (c *checker) jobUpdate(at path, job, old *batchv1.Job) {
	spec := &job.Spec
	immutable(c, at.child("selector"), spec.Selector, old.Spec.Selector)
	immutable(c, at.child("completionMode"), spec.CompletionMode, old.Spec.CompletionMode)
	if elastic := *spec.CompletionMode == batchv1.IndexedCompletion; !elastic {
		immutable(c, at.child("completions"), spec.Completions, old.Spec.Completions)
	} else if now, was := spec.Completions, old.Spec.Completions; now != nil && was != nil && *now != *was && *now != *spec.Parallelism {
		invalid(c, at.child("completions"), now, "can only be modified in tandem with spec.parallelism")
	}
	template := spec.Template
	if was := &old.Spec.Template; *old.Spec.Suspend && old.Status.StartTime == nil {
		// A Job that has never run may still be told where to.
		template.Labels, template.Annotations = was.Labels, was.Annotations
		template.Spec.NodeSelector, template.Spec.Tolerations, template.Spec.SchedulingGates = was.Spec.NodeSelector, was.Spec.Tolerations, was.Spec.SchedulingGates
		template.Spec.Affinity = withNodeAffinityOf(was.Spec.Affinity, template.Spec.Affinity)
	}
	immutable(c, at.child("template"), template, old.Spec.Template)
}
