package apivalidation

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// As in kube-apiserver, errors name most fields as core/v1 does, in either version.

func (c *checker) coreEvent(event *corev1.Event) {
	c.namedMetadata(&event.ObjectMeta, true, pathSegmentName)
	if !event.EventTime.IsZero() {
		c.report("reportingComponent", &eventsv1.Event{
			ObjectMeta: event.ObjectMeta, Regarding: event.InvolvedObject, Action: event.Action, Reason: event.Reason, Note: event.Message,
			ReportingController: event.ReportingController, ReportingInstance: event.ReportingInstance,
		})
	} else if about := event.InvolvedObject.Namespace; about != event.Namespace && (about != "" || event.Namespace != metav1.NamespaceDefault) {
		c.misplacedEvent(about)
	}
}

func (c *checker) misplacedEvent(about string) {
	invalid(c, c.root("involvedObject").child("namespace"), about, "does not match event.namespace")
}

func (c *checker) event(event *eventsv1.Event) {
	c.metadata(&event.ObjectMeta, true)
	if event.EventTime.IsZero() {
		c.required(c.root("eventTime"), "")
	} else {
		c.report("reportingController", event)
	}
	if event.Type != corev1.EventTypeNormal && event.Type != corev1.EventTypeWarning {
		invalid(c, c.root("type"), "", "has invalid value: "+event.Type)
	}
	c.series(event.Series)
}

// report checks what an event must say once it has an eventTime.
func (c *checker) report(controllerField string, event *eventsv1.Event) {
	if event.Regarding.Namespace == "" && event.Namespace != metav1.NamespaceDefault && event.Namespace != metav1.NamespaceSystem {
		c.misplacedEvent("")
	}
	c.present(c.root(controllerField), event.ReportingController)
	c.labelKey(c.root(controllerField), event.ReportingController)
	for _, word := range [...]struct{ name, text string }{{"reportingInstance", event.ReportingInstance}, {"action", event.Action}, {"reason", event.Reason}} {
		c.present(c.root(word.name), word.text)
		c.atMost(c.root(word.name), word.text, 128)
	}
	c.atMost(c.root("message"), event.Note, 1024)
}

func (c *checker) atMost(at path, text string, limit int) {
	if len(text) > limit {
		invalid(c, at, "", fmt.Sprintf("can have at most %d characters", limit))
	}
}

func (c *checker) series(series *eventsv1.EventSeries) {
	if series == nil {
		return
	}
	if series.Count < 2 {
		invalid(c, c.root("series").child("count"), "", "should be at least 2")
	}
	if series.LastObservedTime.IsZero() {
		c.required(c.root("series").child("lastObservedTime"), "")
	}
}

func (c *checker) eventUpdate(event, old *eventsv1.Event) {
	c.namedMetadata(&event.ObjectMeta, true, pathSegmentName)
	c.series(event.Series)
	immutable(c, c.root("involvedObject"), event.Regarding, old.Regarding)
	immutable(c, c.root("reason"), event.Reason, old.Reason)
	immutable(c, c.root("message"), event.Note, old.Note)
	immutable(c, c.root("type"), event.Type, old.Type)
	immutable(c, c.root("action"), event.Action, old.Action)
}
