package worker

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestBoundPodsThatShareASpecKeepWhatIsTheirOwn(t *testing.T) {
	var decoder boundDecoder
	got := &corev1.Pod{}
	for _, c := range []struct{ name, image string }{{"a", "one"}, {"b", "one"}, {"c", "two"}} {
		want := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: c.name, UID: "uid", Labels: map[string]string{"app": c.name}, DeletionTimestamp: new(metav1.Unix(7, 0))},
			Spec:       corev1.PodSpec{NodeName: "node-" + c.name, Containers: []corev1.Container{{Image: c.image}}},
			Status:     corev1.PodStatus{Phase: corev1.PodRunning},
		}
		object, err := want.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		bound, err := decoder.decode(object, []byte(want.Spec.NodeName))
		if err != nil {
			t.Fatal(err)
		}
		if bound.copyTo(got); !equality.Semantic.DeepEqual(got, want) {
			t.Errorf("got %v; want %v", got, want)
		}
	}
	if len(decoder.specs) != 2 {
		t.Errorf("decoded %d specs; want 2", len(decoder.specs))
	}
}
