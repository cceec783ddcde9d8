package plugins_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func explain(t *testing.T, nodes []*corev1.Node, placed []*corev1.Pod, pod *corev1.Pod) engine.Verdict {
	t.Helper()
	c := cluster.New()
	framework, err := engine.NewFramework(c, engine.Profile{Plugins: plugins.Default()})
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range nodes {
		c.SetNode(node)
	}
	for _, other := range placed {
		c.Place(c.NewPod(other), other.Spec.NodeName)
	}
	verdict, err := framework.Explain(c.NewPod(pod))
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func requiring(terms ...corev1.NodeSelectorTerm) *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}}
}

func TestFilters(t *testing.T) {
	const (
		taint    = "node(s) had untolerated taint(s)"
		affinity = "node(s) didn't match Pod's node affinity/selector"
	)
	type spec = corev1.PodSpec
	term := fixture.Term
	tolerating := func(toleration corev1.Toleration) spec { return spec{Tolerations: []corev1.Toleration{toleration}} }
	for _, c := range []struct {
		name, size, taints, requests string
		cordoned                     bool
		pod                          spec
		want                         string
		resolvable                   bool
	}{
		{name: "cordon comes first", cordoned: true, taints: "a=1:NoSchedule", requests: "cpu=9", want: "node(s) were unschedulable"},
		{name: "cordon tolerated", cordoned: true, pod: tolerating(corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: "Exists"})},
		{name: "its name", pod: spec{NodeName: "n"}},
		{name: "another name", pod: spec{NodeName: "m"}, want: "node(s) didn't match the requested node name"},
		{name: "taint before affinity", taints: "a=1:NoExecute", pod: spec{Affinity: requiring(term())}, want: taint},
		{name: "soft taint", taints: "a=1:PreferNoSchedule"},
		{name: "taint tolerated", taints: "a=1:NoSchedule", pod: tolerating(corev1.Toleration{Key: "a", Value: "1"})},
		{name: "other value", taints: "a=1:NoSchedule", pod: tolerating(corev1.Toleration{Key: "a", Value: "2"}), want: taint},
		{name: "other effect", taints: "a=1:NoSchedule", pod: tolerating(corev1.Toleration{Key: "a", Value: "1", Effect: "NoExecute"}), want: taint},
		{name: "wildcard", taints: "a=1:NoSchedule b=2:NoExecute", pod: tolerating(corev1.Toleration{Operator: "Exists"})},
		{name: "selector before room", requests: "cpu=9", pod: spec{NodeSelector: fixture.Pairs("tier=6")}, want: affinity},
		{name: "selector and terms", pod: spec{NodeSelector: fixture.Pairs("tier=5"), Affinity: requiring(term("tier Lt 5"))}, want: affinity},
		{name: "any term", pod: spec{Affinity: requiring(term("tier Gt 5"), term("tier Gt 4", "absent NotIn x"))}},
		{name: "every requirement", pod: spec{Affinity: requiring(term("tier In 5", "absent Exists"))}, want: affinity},
		{name: "empty term", pod: spec{Affinity: requiring(term())}, want: affinity},
		{name: "malformed term", pod: spec{Affinity: requiring(term("tier Gt x"))}, want: affinity},
		{name: "pinned here", pod: spec{Affinity: requiring(term("metadata.name In n"))}},
		{name: "pinned elsewhere", pod: spec{Affinity: requiring(term("metadata.name In m"))}, want: "node(s) didn't satisfy plugin(s) [NodeAffinity]"},
		{name: "pinned twice", pod: spec{Affinity: requiring(term("metadata.name In n", "metadata.name In m"))}, want: "pod affinity terms conflict"},
		{name: "exact fit", requests: "cpu=1 memory=3Gi"},
		{name: "just short", requests: "cpu=1001m", want: "Insufficient cpu", resolvable: true},
		{name: "larger than the node", requests: "cpu=2001m", want: "Insufficient cpu"},
		{name: "every shortage", size: "pods=1", requests: "cpu=2 memory=4Gi", want: "Too many pods, Insufficient cpu, Insufficient memory", resolvable: true},
		{name: "extended resource", requests: "cpu=2 example.com/gpu=1", want: "Insufficient cpu, Insufficient example.com/gpu"},
		{name: "no request on an overfull node", size: "cpu=500m", requests: "memory=1Gi"},
	} {
		t.Run(c.name, func(t *testing.T) {
			node := fixture.Node("n", "cpu=2 memory=4Gi "+c.size, "tier=5")
			node.Spec = corev1.NodeSpec{Unschedulable: c.cordoned, Taints: fixture.Taints(c.taints)}
			pod := fixture.Pod("p", c.requests)
			c.pod.Containers = pod.Spec.Containers
			pod.Spec = c.pod
			verdict := explain(t, []*corev1.Node{node}, []*corev1.Pod{fixture.On("n", fixture.Pod("old", "cpu=1 memory=1Gi"))}, pod)
			if got := verdict.Rejected["n"]; got.String() != c.want || got.Resolvable() != c.resolvable || (got == nil) != (len(verdict.Feasible) == 1) {
				t.Errorf("got %q, resolvable %t, feasible %v; want %q, %t", got, got.Resolvable(), verdict.Feasible, c.want, c.resolvable)
			}
		})
	}
}

func TestResourceClaimsAreRefused(t *testing.T) {
	pod := fixture.Pod("p", "")
	pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}}
	const want = "0/1 nodes are available: dynamic resource allocation (spec.resourceClaims) is not supported by this scheduler."
	if got := explain(t, []*corev1.Node{fixture.Node("n", "", "")}, nil, pod).Message; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestGatesHoldAPodBack(t *testing.T) {
	a := newAlone(t, plugins.SchedulingGates, plugins.Args{})
	gates, pod := a.plugin.(engine.PreEnqueuePlugin), fixture.Pod("p", "")
	if status := gates.PreEnqueue(a.NewPod(pod)); status != nil {
		t.Errorf("without gates: %s", status)
	}
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "a"}, {Name: "b"}}
	if got, want := gates.PreEnqueue(a.NewPod(pod)).String(), "waiting for scheduling gates: [a b]"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
