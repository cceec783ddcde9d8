package runner

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/result"
)

func TestStartupWaitsForRoomAndForPulls(t *testing.T) {
	// These nodes hold 160 pods.
	onBoth(t, "startup", 10, 400, func(t *testing.T, o outcome) {
		if o.Pods != (result.Pods{Offered: 400, Bound: 400}) || o.Rejected != 0 || o.StartupMs.NeverBound != 0 {
			t.Fatalf("pods %+v, %d rejected, start-up %+v", o.Pods, o.Rejected, o.StartupMs)
		}
		if o.KubeletMs.Max < 1500 || o.StartupMs.P50 <= o.LatencyMs.P50 || !o.Saturated {
			t.Errorf("saturated %v; to the binding %+v, from it %+v, in all %+v", o.Saturated, o.LatencyMs, o.KubeletMs, o.StartupMs)
		}
		phases := map[corev1.PodPhase]int{}
		for _, pod := range o.pods {
			phases[pod.Status.Phase]++
		}
		if phases[corev1.PodPending] > 0 || phases[corev1.PodSucceeded]+phases[corev1.PodFailed] < 240 {
			t.Errorf("phases %v", phases)
		}
	})
}
