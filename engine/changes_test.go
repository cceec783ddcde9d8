package engine_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestOnlyAHelpfulChangeWakesAPod(t *testing.T) {
	old, pod := fixture.On("n", fixture.Pod("old", "cpu=2")), fixture.Pod("p", "cpu=1")
	edit := func(pod *corev1.Pod, change func(*corev1.Pod)) func(*harness) {
		pod = pod.DeepCopy()
		change(pod)
		return func(h *harness) { h.SetPod(pod) }
	}
	placed, retried := []string{"p→n"}, []string{"p: Unschedulable"}
	for _, c := range []struct {
		name   string
		change func(*harness)
		want   []string
	}{
		{"a node too small", func(h *harness) { h.SetNode(fixture.Node("m", "cpu=500m", "")) }, nil},
		{"a new label", func(h *harness) { h.SetNode(fixture.Node("n", "cpu=2", "a=1")) }, nil},
		{"another pod placed", func(h *harness) { h.SetPod(fixture.On("n", fixture.Pod("more", ""))) }, nil},
		{"its own status", edit(pod, func(p *corev1.Pod) { p.Status.Message = "waiting" }), nil},
		{"the other is terminating", edit(old, func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{} }), nil},
		{"five minutes", func(h *harness) { h.now = h.now.Add(5 * time.Minute) }, nil},
		{"the sweep", func(h *harness) { h.now = h.NextDue() }, retried},
		{"its own labels", edit(pod, func(p *corev1.Pod) { p.Labels = fixture.Pairs("a=1") }), retried},
		{"a larger node", func(h *harness) { h.SetNode(fixture.Node("n", "cpu=3", "")) }, placed},
		{"the other finished", edit(old, func(p *corev1.Pod) { p.Status.Phase = corev1.PodSucceeded }), placed},
		{"the other shrank", func(h *harness) { h.SetPod(fixture.On("n", fixture.Pod("old", "cpu=1"))) }, placed},
		{"the other is not listed", func(h *harness) { h.ReplacePods([]*corev1.Pod{pod}) }, placed},
		{"the node is replaced", func(h *harness) { h.ReplaceNodes([]*corev1.Node{fixture.Node("m", "cpu=1", "")}) }, []string{"p→m"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHarness(t, 0)
			h.SetNode(fixture.Node("n", "cpu=2", ""))
			h.SetPod(old)
			h.SetPod(pod)
			h.expectDecisions(t, retried...)
			c.change(h)
			h.expectDecisions(t, c.want...)
		})
	}
}

func TestWhichPodsAreAttemptedAndInWhatOrder(t *testing.T) {
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "", ""))
	set := func(name string, spec corev1.PodSpec) {
		pod := fixture.Pod(name, "")
		pod.Spec = spec
		h.SetPod(pod)
	}
	set("first", corev1.PodSpec{})
	set("foreign", corev1.PodSpec{SchedulerName: "another"})
	set("gated", corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{{Name: "quota"}}})
	set("second", corev1.PodSpec{})
	set("urgent", corev1.PodSpec{Priority: new(int32(1))})
	h.expectDecisions(t, "urgent→n", "first→n", "second→n")
	set("gated", corev1.PodSpec{})
	h.expectDecisions(t, "gated→n")
}
