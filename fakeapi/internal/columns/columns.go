// Package columns says what kubectl get shows of an object, as kube-apiserver would.
package columns

import (
	"cmp"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

const none, unknown = "<none>", "<unknown>"

type column = metav1.TableColumnDefinition

var (
	nameColumn = column{Name: "Name", Type: "string", Format: "name"}
	ageColumn  = text("Age")

	namespaceColumns = []column{nameColumn, text("Status"), ageColumn}
	plainColumns     = []column{nameColumn, ageColumn}
)

func text(name string) column { return column{Name: name, Type: "string"} }

func integer(name string) column { return column{Name: name, Type: "integer"} }

// wide is a column that only -o wide shows.
func wide(name string) column { return column{Name: name, Type: "string", Priority: 1} }

// Of returns the columns of the object's kind, which callers must not change, and its cells at the time now.
func Of(object metav1.Object, now time.Time) ([]metav1.TableColumnDefinition, metav1.TableRow) {
	age := since(object.GetCreationTimestamp().Time, now)
	switch object := object.(type) {
	case *corev1.Pod:
		return podColumns, podRow(object, age, now)
	case *corev1.Node:
		return nodeColumns, nodeRow(object, age)
	case *corev1.Event:
		return eventColumns, eventRow(object, now)
	case *eventsv1.Event:
		return eventColumns, eventRow(asCoreEvent(object), now)
	case *corev1.Namespace:
		return namespaceColumns, row(object.Name, string(object.Status.Phase), age)
	case *corev1.Service:
		return serviceColumns, serviceRow(object, age)
	case *appsv1.Deployment:
		return deploymentColumns, deploymentRow(object, age)
	case *appsv1.ReplicaSet:
		return replicaSetColumns, replicaSetRow(object, age)
	case *corev1.ReplicationController:
		return replicaSetColumns, replicationControllerRow(object, age)
	case *appsv1.StatefulSet:
		return statefulSetColumns, statefulSetRow(object, age)
	case *appsv1.DaemonSet:
		return daemonSetColumns, daemonSetRow(object, age)
	case *batchv1.Job:
		return jobColumns, jobRow(object, age, now)
	case *autoscalingv1.Scale:
		return scaleColumns, row(object.Name, object.Spec.Replicas, object.Status.Replicas, age)
	case *policyv1.PodDisruptionBudget:
		return budgetColumns, budgetRow(object, age)
	case *schedulingv1.PriorityClass:
		return priorityClassColumns, priorityClassRow(object, age)
	case *corev1.PersistentVolume:
		return volumeColumns, volumeRow(object, age)
	case *corev1.PersistentVolumeClaim:
		return claimColumns, claimRow(object, age)
	case *storagev1.StorageClass:
		return storageClassColumns, storageClassRow(object, age)
	}
	return plainColumns, row(object.GetName(), age)
}

func row(cells ...any) metav1.TableRow { return metav1.TableRow{Cells: cells} }

func since(then, now time.Time) string {
	if then.IsZero() {
		return unknown
	}
	return duration.HumanDuration(now.Sub(then))
}

func orNone(value string) string { return cmp.Or(value, none) }

func unlessTerminating(object metav1.Object, status string) string {
	if object.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return status
}
