package plugins_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

// weights reads "cpu=1 memory=2".
func weights(text string) (resources []configv1.ResourceSpec) {
	for field := range strings.FieldsSeq(text) {
		name, weight, _ := strings.Cut(field, "=")
		number, _ := strconv.ParseInt(weight, 10, 64)
		resources = append(resources, configv1.ResourceSpec{Name: name, Weight: number})
	}
	return resources
}

// scoring takes a shape as pairs of utilization and score.
func scoring(strategy configv1.ScoringStrategyType, resources string, shape ...int32) (args plugins.Args) {
	ratio := &configv1.RequestedToCapacityRatioParam{}
	for point := range slices.Chunk(shape, 2) {
		ratio.Shape = append(ratio.Shape, configv1.UtilizationShapePoint{Utilization: point[0], Score: point[1]})
	}
	args.NodeResourcesFit.ScoringStrategy = &configv1.ScoringStrategy{Type: strategy, Resources: weights(resources), RequestedToCapacityRatio: ratio}
	args.NodeResourcesBalancedAllocation.Resources = weights(resources)
	return args
}

func TestResourceScores(t *testing.T) {
	const (
		fit, balanced      = plugins.NodeResourcesFit, plugins.NodeResourcesBalancedAllocation
		least, most, ratio = configv1.LeastAllocated, configv1.MostAllocated, configv1.RequestedToCapacityRatio
		// This fills the CPU of the two nodes to 25% and 75%, and their memory to 10% and 20%.
		plain = "cpu=1 memory=1000Mi"
	)
	for _, c := range []struct {
		name, plugin, requests string
		args                   plugins.Args
		want                   []int64
	}{
		{"most allocated", fit, plain, scoring(most, ""), []int64{17, 47}},
		{"weights", fit, plain, scoring(least, "cpu=3 memory=1"), []int64{78, 38}},
		{"an extended resource, where a node has it", fit, plain + " a.com/gpu=1", scoring(most, "cpu a.com/gpu=3"), []int64{25, 56}},
		{"an extended resource not requested", fit, plain, scoring(most, "cpu a.com/gpu=3"), []int64{25, 75}},
		{"storage counts though not requested", fit, plain, scoring(most, "cpu ephemeral-storage"), []int64{12, 75}},
		{"nothing to score by", fit, plain, scoring(least, "pods a.com/gpu"), []int64{0, 0}},
		{"a ratio rounds", fit, plain, scoring(ratio, "", 0, 0, 100, 10), []int64{18, 48}},
		{"a shape is flat beyond its ends", fit, plain, scoring(ratio, "cpu", 30, 2, 70, 9), []int64{20, 90}},
		{"a falling shape truncates upwards", fit, plain, scoring(ratio, "cpu", 0, 10, 90, 0), []int64{73, 17}},
		{"a zero leaves its weight out", fit, plain, scoring(ratio, "cpu memory=9", 20, 0, 100, 8), []int64{5, 55}},
		{"balance of three", balanced, plain + " a.com/gpu=1", scoring(least, "cpu memory a.com/gpu"), []int64{92, 77}},
		{"balance of one", balanced, plain, scoring(least, "cpu a.com/gpu"), []int64{100, 100}},
		{"balance of nothing requested", balanced, plain, scoring(least, "ephemeral-storage a.com/gpu"), []int64{skipped, skipped}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.args.NodeResourcesFit.IgnoredResourceGroups = []string{"a.com"} // so that both nodes fit
			a := newAlone(t, c.plugin, c.args)
			a.SetNode(fixture.Node("empty", "cpu=4 memory=10000Mi ephemeral-storage=1Gi", ""))
			a.SetNode(fixture.Node("busy", "cpu=4 memory=10000Mi a.com/gpu=4", ""))
			a.Place(a.NewPod(fixture.Pod("old", "cpu=2 memory=1000Mi a.com/gpu=1")), "busy")
			if got := a.scores(fixture.Pod("p", c.requests)); !slices.Equal(got, c.want) {
				t.Errorf("got %v; want %v", got, c.want)
			}
		})
	}
}

// Listing memory first takes the general loops.
func TestTheDefaultLoopsScoreAsTheGeneralOnes(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		name := fixture.OneOf(t, "plugin", plugins.NodeResourcesFit, plugins.NodeResourcesBalancedAllocation)
		fast, general := newAlone(t, name, plugins.Args{}), newAlone(t, name, scoring(configv1.LeastAllocated, "memory cpu"))
		for i := range 4 {
			node, old := fixture.DrawNode(t, "n"+strconv.Itoa(i)), fixture.DrawPod(t, "old")
			for _, a := range []*alone{fast, general} {
				a.SetNode(node)
				a.Place(a.NewPod(old), node.Name)
			}
		}
		pod := fixture.DrawPod(t, "p")
		if got, want := fast.scores(pod), general.scores(pod); !slices.Equal(got, want) {
			t.Fatalf("got %v; want %v", got, want)
		}
	})
}

func TestOnlyExtendedResourcesCanBeIgnored(t *testing.T) {
	a := newAlone(t, plugins.NodeResourcesFit, plugins.Args{NodeResourcesFit: configv1.NodeResourcesFitArgs{
		IgnoredResources: []string{"cpu", "hugepages-2Mi", "a.com/gpu"}, IgnoredResourceGroups: []string{"b.com", "kubernetes.io"},
	}})
	added := a.setNode(fixture.Node("n", "", ""))
	pod := fixture.Pod("p", "cpu=1 hugepages-2Mi=2Mi a.com/gpu=1 a.com/tpu=1 b.com/gpu=1 kubernetes.io/x=1")
	const want = "Insufficient cpu, Insufficient a.com/tpu, Insufficient hugepages-2Mi, Insufficient kubernetes.io/x"
	if got := a.explain(pod).Rejected["n"].String(); got != want {
		t.Errorf("got %q; want %q", got, want)
	}
	if a.wakes(pod, added) || !a.wakes(fixture.Pod("p", "a.com/gpu=1"), added) {
		t.Error("a new node should wake the pods that it lacks only ignored resources for, and no others")
	}
}

func TestAddedAffinityBindsEveryPod(t *testing.T) {
	added := requiring(fixture.Term("pool In a")).NodeAffinity
	added.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{Weight: 30, Preference: fixture.Term("disk Exists")}}
	a := newAlone(t, plugins.NodeAffinity, plugins.Args{NodeAffinity: configv1.NodeAffinityArgs{AddedAffinity: added}})
	a.SetNode(fixture.Node("disk", "", "pool=a disk=ssd"))
	inside, outside := a.setNode(fixture.Node("fast", "", "pool=a fast=yes")), a.setNode(fixture.Node("other", "", "pool=b"))

	pod := fixture.Pod("p", "")
	if got, want := a.scores(pod), []int64{100, 0, skipped}; !slices.Equal(got, want) {
		t.Errorf("a plain pod scores %v; want %v", got, want)
	}
	if !a.wakes(pod, inside) || a.wakes(pod, outside) {
		t.Error("only a node within the added affinity should wake the pod")
	}
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 10, Preference: fixture.Term("fast Exists")}},
	}}
	if got, want := a.scores(pod), []int64{100, 33, skipped}; !slices.Equal(got, want) {
		t.Errorf("a pod with preferences scores %v; want %v", got, want)
	}
	pod.Spec.NodeSelector = fixture.Pairs("pool=c")
	const want = "0/3 nodes are available: 1 node(s) didn't match scheduler-enforced node affinity, 2 node(s) didn't match Pod's node affinity/selector."
	if got := a.explain(pod).Message; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
