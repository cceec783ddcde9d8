package columns

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

var (
	deploymentColumns  = ofWorkload(text("Ready"), text("Up-to-date"), text("Available"))
	replicaSetColumns  = ofWorkload(integer("Desired"), integer("Current"), integer("Ready"))
	daemonSetColumns   = ofWorkload(integer("Desired"), integer("Current"), integer("Ready"), integer("Up-to-date"), integer("Available"), text("Node Selector"))
	jobColumns         = ofWorkload(text("Status"), text("Completions"), text("Duration"))
	statefulSetColumns = []column{nameColumn, text("Ready"), ageColumn, wide("Containers"), wide("Images")}
	scaleColumns       = []column{nameColumn, integer("Desired"), integer("Available"), ageColumn}
)

func ofWorkload(own ...column) []column {
	return append(append([]column{nameColumn}, own...), ageColumn, wide("Containers"), wide("Images"), wide("Selector"))
}

func containersAndImages(template *corev1.PodTemplateSpec) (string, string) {
	if template == nil {
		return "", ""
	}
	var names, images []string
	for _, container := range template.Spec.Containers {
		names, images = append(names, container.Name), append(images, container.Image)
	}
	return strings.Join(names, ","), strings.Join(images, ",")
}

func outOf(have int32, want *int32) string { return fmt.Sprintf("%d/%d", have, ptr.Deref(want, 0)) }

func deploymentRow(d *appsv1.Deployment, age string) metav1.TableRow {
	containers, images := containersAndImages(&d.Spec.Template)
	return row(d.Name, outOf(d.Status.ReadyReplicas, d.Spec.Replicas), d.Status.UpdatedReplicas, d.Status.AvailableReplicas,
		age, containers, images, metav1.FormatLabelSelector(d.Spec.Selector))
}

func replicaSetRow(set *appsv1.ReplicaSet, age string) metav1.TableRow {
	containers, images := containersAndImages(&set.Spec.Template)
	return row(set.Name, ptr.Deref(set.Spec.Replicas, 0), set.Status.Replicas, set.Status.ReadyReplicas,
		age, containers, images, metav1.FormatLabelSelector(set.Spec.Selector))
}

func replicationControllerRow(c *corev1.ReplicationController, age string) metav1.TableRow {
	containers, images := containersAndImages(c.Spec.Template)
	return row(c.Name, ptr.Deref(c.Spec.Replicas, 0), c.Status.Replicas, c.Status.ReadyReplicas,
		age, containers, images, labels.FormatLabels(c.Spec.Selector))
}

func statefulSetRow(set *appsv1.StatefulSet, age string) metav1.TableRow {
	containers, images := containersAndImages(&set.Spec.Template)
	return row(set.Name, outOf(set.Status.ReadyReplicas, set.Spec.Replicas), age, containers, images)
}

func daemonSetRow(set *appsv1.DaemonSet, age string) metav1.TableRow {
	containers, images := containersAndImages(&set.Spec.Template)
	s := &set.Status
	return row(set.Name, s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.NumberReady, s.UpdatedNumberScheduled, s.NumberAvailable,
		labels.FormatLabels(set.Spec.Template.Spec.NodeSelector), age, containers, images, metav1.FormatLabelSelector(set.Spec.Selector))
}

func jobRow(job *batchv1.Job, age string, now time.Time) metav1.TableRow {
	completions := outOf(job.Status.Succeeded, new(ptr.Deref(job.Spec.Completions, 1)))
	if parallelism := ptr.Deref(job.Spec.Parallelism, 0); job.Spec.Completions == nil && parallelism > 1 {
		completions += fmt.Sprint(" of ", parallelism)
	}
	var took string
	if start := job.Status.StartTime; start != nil {
		took = since(start.Time, ptr.Deref(job.Status.CompletionTime, metav1.Time{Time: now}).Time)
	}
	containers, images := containersAndImages(&job.Spec.Template)
	return row(job.Name, jobStatus(job), completions, took, age, containers, images, metav1.FormatLabelSelector(job.Spec.Selector))
}

func jobStatus(job *batchv1.Job) string {
	firstHeld := func(kinds ...batchv1.JobConditionType) string {
		for _, kind := range kinds {
			for _, c := range job.Status.Conditions {
				if c.Type == kind && c.Status == corev1.ConditionTrue {
					return string(kind)
				}
			}
		}
		return ""
	}
	return cmp.Or(firstHeld(batchv1.JobComplete, batchv1.JobFailed), unlessTerminating(job, ""),
		firstHeld(batchv1.JobSuspended, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet), "Running")
}
