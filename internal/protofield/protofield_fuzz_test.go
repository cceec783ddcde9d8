package protofield_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

// FuzzFields holds that any bytes are safe to read, and that the fields of a marshalled pod are those of the full decoder.
func FuzzFields(f *testing.F) {
	seed, err := (&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web", Labels: map[string]string{"app": "web", "empty": ""}, Finalizers: []string{"a", ""}},
		Spec:       corev1.PodSpec{NodeName: "node", HostNetwork: true},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning},
	}).Marshal()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed, "app")
	f.Add(seed[:len(seed)/2], "empty")
	hostNetwork := protofield.In[corev1.Pod]("spec.hostNetwork")
	f.Fuzz(func(t *testing.T, message []byte, key string) {
		protofield.PodNode.Bytes(message)
		protofield.Labels.Lookup(message, key)
		var pod corev1.Pod
		if pod.Unmarshal(message) != nil {
			return
		}
		// Arbitrary bytes may repeat a field, which the generated marshaller never does.
		message, err := pod.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		var finalizers []string
		for finalizer := range protofield.Finalizers.Each(message) {
			finalizers = append(finalizers, string(finalizer))
		}
		label, found := protofield.Labels.Lookup(message, key)
		want, present := pod.Labels[key]
		if string(protofield.Name.Bytes(message)) != pod.Name || string(protofield.PodNode.Bytes(message)) != pod.Spec.NodeName ||
			string(protofield.PodPhase.Bytes(message)) != string(pod.Status.Phase) || hostNetwork.Bool(message) != pod.Spec.HostNetwork ||
			!slices.Equal(finalizers, pod.Finalizers) || found != present || string(label) != want {
			t.Errorf("the fields differ from %v", &pod)
		}
	})
}
