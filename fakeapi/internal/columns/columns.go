// Package columns says what kubectl get shows of an object, as kube-apiserver would.
package columns

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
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
