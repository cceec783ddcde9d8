package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// world plays the API server, which answers bindings late or not at all.
type world struct {
	*harness
	nodes    map[string]*corev1.Node
	pods     map[string]*corev1.Pod
	inFlight map[string]*engine.Binding
}

func (w *world) node(name string) naiveNode {
	n := naiveNode{Node: w.nodes[name]}
	for _, pod := range w.pods {
		if b := w.inFlight[pod.Name]; pod.Spec.NodeName == name || b != nil && b.Node == name {
			n.pods = append(n.pods, pod)
		}
	}
	return n
}

func (w *world) check(t *rapid.T) {
	w.settle()
	// Waiting out a backoff only when needed keeps the five-minute sweep from hiding a lost wake-up.
	if slices.ContainsFunc(w.failures, func(f engine.Failure) bool { return f.Reason == corev1.PodReasonSchedulerError }) {
		w.now, w.failures = w.now.Add(11*time.Second), nil
		w.settle()
	}
	for _, b := range w.bindings {
		pod := w.pods[b.Pod.Name]
		expect(t, pod.Name+" was waiting", pod.Spec.NodeName == "" && w.inFlight[pod.Name] == nil, true)
		expect(t, "reasons against "+pod.Name+" on "+b.Node, w.node(b.Node).reasons(pod), nil)
		w.inFlight[pod.Name] = b
	}
	w.bindings = nil
	for _, pod := range w.pods {
		for name := range w.nodes {
			if pod.Spec.NodeName == "" && w.inFlight[pod.Name] == nil && len(w.node(name).reasons(pod)) == 0 {
				t.Fatalf("%s waits, though it fits on %s", pod.Name, name)
			}
		}
	}
}

func TestEveryBindingFitsAndNoPodThatFitsWaits(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		w := &world{newHarness(t, 0), map[string]*corev1.Node{}, map[string]*corev1.Pod{}, map[string]*engine.Binding{}}
		nodeName := func(t *rapid.T) string { return fixture.OneOf(t, "node", "n0", "n1", "n2") }
		created := 0
		podName := func(t *rapid.T) string { return fmt.Sprint("p", created-rapid.IntRange(0, created).Draw(t, "pod age")) }
		t.Repeat(map[string]func(*rapid.T){
			"": w.check,
			"set node": func(t *rapid.T) {
				node := fixture.DrawNode(t, nodeName(t))
				w.nodes[node.Name] = node
				w.SetNode(node)
			},
			"delete node": func(t *rapid.T) {
				name := nodeName(t)
				delete(w.nodes, name)
				w.DeleteNode(name)
			},
			"create pods": func(t *rapid.T) {
				for range 3 {
					created++
					pod := fixture.DrawPod(t, fmt.Sprint("p", created))
					w.pods[pod.Name] = pod
					w.SetPod(pod)
				}
			},
			"delete pod": func(t *rapid.T) {
				name := podName(t)
				delete(w.pods, name)
				delete(w.inFlight, name)
				w.DeletePod(types.UID(name))
			},
			"answer bindings": func(t *rapid.T) {
				for _, name := range slices.Sorted(maps.Keys(w.inFlight)) {
					w.answer(t, w.inFlight[name], nodeName(t))
				}
			},
			"list again": func(*rapid.T) {
				w.ReplaceNodes(sortedValues(w.nodes))
				w.ReplacePods(sortedValues(w.pods))
			},
		})
	})
}

func (w *world) answer(t *rapid.T, b *engine.Binding, elsewhere string) {
	name, node := b.Pod.Name, b.Node
	delete(w.inFlight, name)
	switch fixture.OneOf(t, "answer", "bound", "refused", "bound by a rival") {
	case "refused":
		b.Done(errors.New("refused"))
		return
	case "bound":
		b.Done(nil)
	default:
		b.Done(errors.New("already assigned"))
		node = elsewhere
	}
	w.pods[name] = fixture.On(node, w.pods[name])
	w.SetPod(w.pods[name])
}

func sortedValues[V any](m map[string]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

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
