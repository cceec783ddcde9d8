package apidefaults

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
)

func TestDefaultsAsKubeAPIServerDoes(t *testing.T) {
	for _, c := range apitest.Cases(t) {
		if c.Answer.Stored == nil {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			// The functions add what a server does on create, besides defaulting.
			switch c.Resource {
			case "pods":
				compare(t, c, Pod, func(pod, stored *corev1.Pod) {
					_ = Priority(pod, nil)
					pod.Status.Phase, pod.Status.QOSClass = corev1.PodPending, QOSClass(pod)
					for i := range stored.Status.Conditions {
						stored.Status.Conditions[i].LastTransitionTime = metav1.Time{}
					}
				})
			case "nodes":
				compare(t, c, Node, func(_, _ *corev1.Node) {})
			case "namespaces":
				compare(t, c, namespace, func(namespace, _ *corev1.Namespace) {
					namespace.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
				})
			}
		})
	}
}

func compare[T any](t *testing.T, c apitest.Case, setDefaults func(*T), create func(object, stored *T)) {
	object, stored := apitest.Decode[T](t, c.Create), apitest.Decode[T](t, c.Answer.Stored)
	for _, run := range []string{"first", "second"} {
		setDefaults(object)
		if create(object, stored); !equality.Semantic.DeepEqual(object, stored) {
			t.Fatalf("after the %s run (-want +got):\n%s", run, diff.Diff(stored, object))
		}
	}
}

func TestStoredPodKeepsItsSelectors(t *testing.T) {
	selector := &metav1.LabelSelector{}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"track": "old"}},
		Spec:       corev1.PodSpec{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{LabelSelector: selector, MatchLabelKeys: []string{"track"}}}},
	}
	Pod(pod)
	pod.ResourceVersion, pod.Labels["track"] = "1", "new"
	Pod(pod)
	if got := metav1.FormatLabelSelector(selector); got != "track in (old)" {
		t.Errorf("selector is %q", got)
	}
}
