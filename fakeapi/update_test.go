package fakeapi_test

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestUpdate(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		stale := c.create(t, newPod("a"))
		edited := stale.DeepCopy()
		edited.Spec.Containers[0].Image, edited.Status.Phase = "other", corev1.PodRunning
		updated, err := c.pods.Update(t.Context(), edited, metav1.UpdateOptions{})
		check(t, err)
		if updated.Spec.Containers[0].Image != "other" || updated.Generation != 2 || updated.Status.Phase != corev1.PodPending {
			t.Errorf("want the new image, generation 2 and the old status: %v", updated)
		}
		_, err = c.pods.Update(t.Context(), stale, metav1.UpdateOptions{})
		wantReason(t, err, metav1.StatusReasonConflict)

		same, err := c.pods.Update(t.Context(), updated, metav1.UpdateOptions{})
		if check(t, err); same.ResourceVersion != updated.ResourceVersion {
			t.Errorf("an update that changes nothing made version %s", same.ResourceVersion)
		}
		updated.Spec.NodeName = "node"
		_, err = c.pods.Update(t.Context(), updated, metav1.UpdateOptions{})
		wantReason(t, err, metav1.StatusReasonInvalid)
	})
}

func TestAStatusUpdateKeepsTheSpec(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		pod := c.create(t, newPod("a"))
		pod.Spec.Containers[0].Image, pod.Status.Phase = "other", corev1.PodRunning
		_, err := c.pods.UpdateStatus(t.Context(), pod, metav1.UpdateOptions{})
		check(t, err)
		if got := c.get(t, "a"); got.Spec.Containers[0].Image != "pause" || got.Generation != 1 || got.Status.Phase != corev1.PodRunning {
			t.Errorf("want the old image, generation 1 and the new status: %v", got)
		}
	})
}

func TestPatchTypes(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		const ready = `{"type":"Ready","status":"True"}`
		for _, p := range []struct {
			kind       types.PatchType
			patch      string
			conditions int
		}{
			{types.StrategicMergePatchType, `{"status":{"conditions":[` + ready + `]}}`, 2},
			{types.MergePatchType, `{"status":{"conditions":[` + ready + `]}}`, 1},
			{types.JSONPatchType, `[{"op":"add","path":"/status/conditions/-","value":` + ready + `}]`, 2},
		} {
			node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{GenerateName: "node-"}}
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse}}
			node, err := c.core.Nodes().Create(t.Context(), node, metav1.CreateOptions{})
			check(t, err)
			node, err = c.core.Nodes().Patch(t.Context(), node.Name, p.kind, []byte(p.patch), metav1.PatchOptions{}, "status")
			if check(t, err); len(node.Status.Conditions) != p.conditions {
				t.Errorf("%s: got %v, want %d conditions", p.kind, node.Status.Conditions, p.conditions)
			}
		}
	})
}

func TestConcurrentPatchesAndABindingLoseNothing(t *testing.T) {
	c := newCluster(t)
	c.create(t, newPod("a"))
	const writers = 16
	var group errgroup.Group
	for i := range writers {
		group.Go(func() error {
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{"writer-%d":""}}}`, i)
			_, err := c.pods.Patch(t.Context(), "a", types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		})
	}
	check(t, c.bind(t.Context(), "a", "node"))
	check(t, group.Wait())
	if got := c.get(t, "a"); len(got.Labels) != writers || got.Spec.NodeName != "node" {
		t.Errorf("got the labels %v on %q, want %d on node", got.Labels, got.Spec.NodeName, writers)
	}
}
