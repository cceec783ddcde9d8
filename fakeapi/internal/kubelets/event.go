package kubelets

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// event returns the write of a Warning about a pod. It returns none if the API
// would refuse it, as for a very long reason: the pod must move on all the same.
func (c *controller) event(about *corev1.Pod, w warning) []registry.Write {
	const longestStem = 57
	event := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    about.Namespace,
			GenerateName: strings.TrimRight(about.Name[:min(len(about.Name), longestStem)], ".-") + "-",
		},
		Regarding: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: about.Namespace, Name: about.Name, UID: about.UID},
		EventTime: metav1.NewMicroTime(c.now), Type: corev1.EventTypeWarning, Action: "Admitting", Reason: w.reason, Note: w.message,
		ReportingController: "kubelet", ReportingInstance: about.Spec.NodeName,
	}
	if c.registry.Admit(event) != nil {
		return nil
	}
	return []registry.Write{{Object: event}}
}
