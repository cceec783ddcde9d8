package apidefaults

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
)

func TestDefaultsAsKubeAPIServerDoes(t *testing.T) {
	for _, c := range apitest.Cases(t) {
		if c.Answer.Stored == nil {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			object, stored := apitest.Decode(t, c.Create), apitest.Decode(t, c.Answer.Stored)
			for _, run := range []string{"first", "second"} {
				Object(object)
				if create(t, object, stored); !equality.Semantic.DeepEqual(object, stored) {
					t.Fatalf("after the %s run (-want +got):\n%s", run, diff.Diff(stored, object))
				}
			}
		})
	}
}

// create adds what a server does on create, besides defaulting.
func create(t *testing.T, object, stored runtime.Object) {
	switch o := object.(type) {
	case *corev1.Pod:
		if err := Priority(o, nil); err != nil {
			t.Fatal(err)
		}
		o.Status.Phase, o.Status.QOSClass = corev1.PodPending, QOSClass(o)
		conditions := stored.(*corev1.Pod).Status.Conditions
		for i := range conditions {
			conditions[i].LastTransitionTime = metav1.Time{}
		}
	case *batchv1.Job:
		o.UID = apitest.UID
		JobSelector(o)
		o.UID = ""
	case *corev1.Namespace:
		o.Spec.Finalizers = []corev1.FinalizerName{corev1.FinalizerKubernetes}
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
