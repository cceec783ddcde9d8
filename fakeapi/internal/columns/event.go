package columns

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var eventColumns = []column{
	text("Last Seen"), text("Type"), text("Reason"), text("Object"), wide("Subobject"), wide("Source"),
	text("Message"), wide("First Seen"), wide("Count"), {Name: "Name", Type: "string", Format: "name", Priority: 1},
}

func eventRow(event *corev1.Event, now time.Time) metav1.TableRow {
	first := firstSet(event.FirstTimestamp.Time, event.EventTime.Time)
	last, count := firstSet(event.LastTimestamp.Time, first), cmp.Or(event.Count, 1)
	if series := event.Series; series != nil {
		last, count = series.LastObservedTime.Time, series.Count
	}
	subject := strings.ToLower(event.InvolvedObject.Kind)
	if name := event.InvolvedObject.Name; name != "" {
		subject += "/" + name
	}
	source := cmp.Or(event.Source.Component, event.ReportingController)
	if instance := cmp.Or(event.Source.Host, event.ReportingInstance); instance != "" {
		source += ", " + instance
	}
	return row(since(last, now), event.Type, event.Reason, subject, event.InvolvedObject.FieldPath, source,
		strings.TrimSpace(event.Message), since(first, now), count, event.Name)
}

func firstSet(preferred, fallback time.Time) time.Time {
	if preferred.IsZero() {
		return fallback
	}
	return preferred
}

// asCoreEvent converts the fields that a row shows.
func asCoreEvent(event *eventsv1.Event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: event.ObjectMeta, InvolvedObject: event.Regarding, Type: event.Type, Reason: event.Reason, Message: event.Note,
		Source: event.DeprecatedSource, ReportingController: event.ReportingController, ReportingInstance: event.ReportingInstance,
		EventTime: event.EventTime, FirstTimestamp: event.DeprecatedFirstTimestamp, LastTimestamp: event.DeprecatedLastTimestamp,
		Count: event.DeprecatedCount, Series: (*corev1.EventSeries)(event.Series),
	}
}
