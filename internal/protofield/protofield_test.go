package protofield_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	name          = protofield.In[corev1.Pod]("metadata.name")
	labels        = protofield.In[corev1.Pod]("metadata.labels")
	nodeName      = protofield.In[corev1.Pod]("spec.nodeName")
	hostNetwork   = protofield.In[corev1.Pod]("spec.hostNetwork")
	runAsNonRoot  = protofield.In[corev1.Pod]("spec.securityContext.runAsNonRoot")
	conditions    = protofield.In[corev1.Pod]("status.conditions")
	conditionText = protofield.In[corev1.PodCondition]("message")

	// Few keys, so that lookups hit as well as miss.
	labelKey = rapid.StringMatching(`[ab]{0,2}`)
)

func drawPod(t *rapid.T) (pod corev1.Pod, messages []string, data []byte) {
	pod.Name = rapid.StringN(0, 200, -1).Draw(t, "name")
	pod.Generation = rapid.Int64().Draw(t, "generation")
	pod.Labels = rapid.MapOf(labelKey, rapid.String()).Draw(t, "labels")
	pod.Annotations = rapid.MapOf(labelKey, rapid.String()).Draw(t, "annotations")
	pod.Spec.NodeName = rapid.String().Draw(t, "node")
	pod.Spec.HostNetwork = rapid.Bool().Draw(t, "hostNetwork")
	if nonRoot := rapid.Ptr(rapid.Bool(), true).Draw(t, "runAsNonRoot"); nonRoot != nil {
		pod.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: nonRoot}
	}
	messages = rapid.SliceOf(rapid.String()).Draw(t, "messages")
	for _, message := range messages {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Message: message})
	}
	data, err := pod.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return pod, messages, data
}

func want[T comparable](t *rapid.T, field string, got, want T) {
	if got != want {
		t.Fatalf("%s: got %v, want %v", field, got, want)
	}
}

func TestFieldsAreThoseThatWereMarshalled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pod, messages, data := drawPod(t)
		want(t, "name", string(name.Bytes(data)), pod.Name)
		want(t, "nodeName", string(nodeName.Bytes(data)), pod.Spec.NodeName)
		want(t, "hostNetwork", hostNetwork.Bool(data), pod.Spec.HostNetwork)
		want(t, "runAsNonRoot", runAsNonRoot.Bool(data), pod.Spec.SecurityContext != nil && *pod.Spec.SecurityContext.RunAsNonRoot)

		key := labelKey.Draw(t, "key")
		value, found := labels.Lookup(data, key)
		label, present := pod.Labels[key]
		want(t, "label", string(value), label)
		want(t, "label present", found, present)

		var got []string
		for condition := range conditions.Each(data) {
			got = append(got, string(conditionText.Bytes(condition)))
		}
		if !slices.Equal(got, messages) {
			t.Fatalf("conditions: got %q, want %q", got, messages)
		}
	})
}

func TestACutMessageHasAFieldWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pod, _, data := drawPod(t)
		if got := nodeName.Bytes(data[:rapid.IntRange(0, len(data)).Draw(t, "size")]); got != nil {
			want(t, "nodeName", string(got), pod.Spec.NodeName)
		}
	})
}

func TestAMisspeltPathPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("spec.nodename was taken for a field")
		}
	}()
	protofield.In[corev1.Pod]("spec.nodename")
}
