package stored

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// Warning returns the writes for an event about an object. Like any event, it may be lost.
func Warning(r *registry.Registry, about metav1.Object, kind schema.GroupVersionKind, reason, message string) [][]registry.Write {
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: about.GetNamespace(), GenerateName: "warning-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID(),
		},
		Type: corev1.EventTypeWarning, Reason: reason, Message: message,
		Source: corev1.EventSource{Component: "fakeapi"}, Count: 1, FirstTimestamp: now, LastTimestamp: now,
	}
	if r.Admit(event) != nil {
		return nil
	}
	return [][]registry.Write{{{Object: event}}}
}
