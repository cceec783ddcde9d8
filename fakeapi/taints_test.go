package fakeapi_test

import (
	"math"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestNoExecuteTaintsEvictWhenTolerationEnds(t *testing.T) {
	const taint = `{"spec":{"taints":[{"key":"broken","effect":"NoExecute"},{"key":"private","effect":"NoSchedule"}]}}`
	tolerating := func(name, node string, seconds *int64) *corev1.Pod {
		pod := kubeletPod(name, node)
		pod.Spec.Tolerations = []corev1.Toleration{{Key: "broken", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: seconds}}
		return pod
	}
	withAndWithoutKubelets(t, 3, func(t *testing.T, s *site) {
		held := kubeletPod("held", "node-0")
		held.Finalizers = []string{"example.com/hold"}
		s.add(t, held, kubeletPod("intolerant", "node-0"), kubeletPod("elsewhere", "node-2"), tolerating("forever", "node-0", nil),
			tolerating("long", "node-0", new(int64(math.MaxInt64))), tolerating("brief", "node-0", new(int64(3))), tolerating("reprieved", "node-1", new(int64(3))))
		// The clock of reprieved starts first, so it would go before brief.
		s.merge("nodes/node-1", taint)
		began := time.Now()
		s.merge("nodes/node-0", taint)
		s.merge("nodes/node-1", `{"spec":{"taints":null}}`)
		s.add(t, kubeletPod("newcomer", "node-0"))
		until(s, false, func() bool { return s.has("pods/brief") })
		if took := time.Since(began); took < 3*time.Second {
			t.Errorf("a toleration of 3 seconds lasted %v", took)
		}
		s.wantPods(t, metav1.ListOptions{}, "elsewhere", "forever", "held", "long", "reprieved")
		held = s.get(t, "held")
		if held.DeletionTimestamp == nil || !slices.ContainsFunc(held.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget }) {
			t.Errorf("an evicted pod has the deletion time %v and the conditions %v", held.DeletionTimestamp, held.Status.Conditions)
		}
	})
}
