package registry

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

// events are stored in the version that schedulers write.
var events = &Resource{
	patience:     longestPatience, // No pod waits for an event.
	ownsNothing:  true,
	GroupVersion: eventsv1.SchemeGroupVersion,
	Kind:         "Event",
	Plural:       "events",
	ShortNames:   []string{"ev"},
	Namespaced:   true,
	New:          func() Object { return &eventsv1.Event{} },
	fields:       eventFields("regarding", map[string]fieldReader{"reportingController": stringField[eventsv1.Event]("reportingController")}),
}

var coreEvents = &Resource{
	patience:     longestPatience,
	ownsNothing:  true,
	GroupVersion: corev1.SchemeGroupVersion,
	Kind:         "Event",
	Plural:       "events",
	ShortNames:   []string{"ev"},
	Namespaced:   true,
	New:          func() Object { return &corev1.Event{} },
	view:         coreEventView(),
	fields: eventFields("involvedObject", map[string]fieldReader{
		"reportingComponent": stringField[eventsv1.Event]("reportingController"),
		"source":             hasEventSource,
	}),
}

// eventFields adds those of both versions, which differ in their name for the subject.
func eventFields(subject string, fields map[string]fieldReader) map[string]fieldReader {
	for _, name := range []string{"kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath"} {
		fields[subject+"."+name] = stringField[eventsv1.Event]("regarding." + name)
	}
	for _, name := range []string{"reason", "type"} {
		fields[name] = stringField[eventsv1.Event](name)
	}
	return fields
}

var (
	eventComponent  = protofield.In[eventsv1.Event]("deprecatedSource.component")
	eventController = protofield.In[eventsv1.Event]("reportingController")
)

func hasEventSource(event []byte, value string) bool {
	if component := eventComponent.Bytes(event); len(component) > 0 {
		return string(component) == value
	}
	return string(eventController.Bytes(event)) == value
}

func coreEventView() *view {
	var v view
	for shownName, storedName := range map[string]string{
		"metadata": "metadata", "eventTime": "eventTime", "series": "series", "action": "action", "reason": "reason",
		"related": "related", "type": "type", "reportingInstance": "reportingInstance",
		"reportingComponent": "reportingController", "involvedObject": "regarding", "message": "note",
		"source": "deprecatedSource", "count": "deprecatedCount",
		"firstTimestamp": "deprecatedFirstTimestamp", "lastTimestamp": "deprecatedLastTimestamp",
	} {
		shown, stored := protofield.In[corev1.Event](shownName)[0], protofield.In[eventsv1.Event](storedName)[0]
		v.toShown[stored], v.toStored[shown] = shown, stored
	}
	return &v
}
