package worker

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podstorm/podstorm/engine"
)

// The API server's limits for an event.
const (
	maxNote     = 1024
	maxInstance = 128
)

const (
	reasonScheduled = "Scheduled"
	reasonFailed    = "FailedScheduling"
	reasonPreempted = "Preempted"
)

// notice is an event in the form that waits in the backlog, where it keeps no pod alive.
type notice struct {
	reason    string
	scheduler string
	pod       podRef
	detail    string  // the node, or the failure message
	preemptor *podRef // for reasonPreempted
	at        time.Time
}

type podRef struct {
	namespace, name string
	uid             types.UID
	version         string
}

func refTo(pod *corev1.Pod) podRef {
	return podRef{pod.Namespace, pod.Name, pod.UID, pod.ResourceVersion}
}

func (r podRef) reference() corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: r.namespace, Name: r.name, UID: r.uid, ResourceVersion: r.version}
}

func schedulerOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
}

func scheduled(b *engine.Binding) notice {
	return notice{reason: reasonScheduled, scheduler: schedulerOf(b.Pod), pod: refTo(b.Pod), detail: b.Node}
}

func failed(f engine.Failure) notice {
	return notice{reason: reasonFailed, scheduler: f.Scheduler, pod: refTo(f.Pod), detail: f.Message}
}

func preempted(victim *corev1.Pod, e *engine.Eviction) notice {
	return notice{reason: reasonPreempted, scheduler: schedulerOf(e.Preemptor), pod: refTo(victim), detail: e.Node, preemptor: new(refTo(e.Preemptor))}
}

// event has kube-scheduler's fields and words.
func (n notice) event(host string) eventsv1.Event {
	event := eventsv1.Event{
		ObjectMeta:          metav1.ObjectMeta{Namespace: n.pod.namespace, Name: eventName(n.pod.name, n.at)},
		EventTime:           metav1.NewMicroTime(n.at),
		ReportingController: n.scheduler,
		ReportingInstance:   prefix(n.scheduler+"-"+host, maxInstance),
		Type:                corev1.EventTypeNormal,
		Reason:              n.reason,
		Regarding:           n.pod.reference(),
	}
	switch n.reason {
	case reasonScheduled:
		event.Action, event.Note = "Binding", "Successfully assigned "+n.pod.namespace+"/"+n.pod.name+" to "+n.detail
	case reasonPreempted:
		event.Action, event.Note = "Preempting", "Preempted by pod "+string(n.preemptor.uid)+" on node "+n.detail
		event.Related = new(n.preemptor.reference())
	default:
		event.Type, event.Action, event.Note = corev1.EventTypeWarning, "Scheduling", n.detail
	}
	if len(event.Note) > maxNote {
		const cut = " ..."
		event.Note = prefix(event.Note, maxNote-len(cut)) + cut
	}
	return event
}

func eventName(pod string, at time.Time) string {
	suffix := "." + strconv.FormatInt(at.UnixNano(), 16)
	return strings.TrimRight(prefix(pod, validation.DNS1123SubdomainMaxLength-len(suffix)), ".-") + suffix
}

func prefix(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "")
}
