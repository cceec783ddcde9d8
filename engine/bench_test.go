package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

const (
	benchNodes = 5000
	// benchPods are kept placed, so that the cluster is neither empty nor ever full.
	benchPods = 50_000
)

type lastBinding struct {
	tb      testing.TB
	binding *engine.Binding
}

func (l *lastBinding) Bind(b *engine.Binding)  { l.binding = b }
func (l *lastBinding) Report(f engine.Failure) { l.tb.Fatal(f.Message) }
func (l *lastBinding) Evict(*engine.Eviction)  { l.tb.Fatal("evicted") }

// BenchmarkCycle times a pod's whole way through the engine: it is queued,
// scheduled, seen bound and, benchPods pods later, deleted.
func BenchmarkCycle(b *testing.B) {
	plain := func(*corev1.Node, *corev1.Pod) {}
	constrained := func(node *corev1.Node, pod *corev1.Pod) {
		node.Spec.Taints = []corev1.Taint{{Key: "pool", Value: "batch", Effect: corev1.TaintEffectNoSchedule}}
		pod.Spec.Tolerations = []corev1.Toleration{{Key: "pool", Value: "batch"}}
		pod.Spec.NodeSelector = map[string]string{corev1.LabelTopologyZone: "1"}
	}
	b.Run("basic", func(b *testing.B) { benchmarkCycle(b, 0, plain) })
	b.Run("all-nodes", func(b *testing.B) { benchmarkCycle(b, 100, plain) })
	b.Run("taint-and-selector", func(b *testing.B) { benchmarkCycle(b, 0, constrained) })
}

func benchmarkCycle(b *testing.B, percentage int, adjust func(*corev1.Node, *corev1.Pod)) {
	out := &lastBinding{tb: b}
	s, err := engine.New(engine.Config{
		Profiles: []engine.Profile{{PercentageOfNodesToScore: percentage, Plugins: plugins.Default()}},
		Now:      time.Now, Random: rand.New(rand.NewPCG(1, 2)), Output: out,
	})
	if err != nil {
		b.Fatal(err)
	}
	template := fixture.Pod("", "cpu=100m memory=500Mi")
	template.Labels = fixture.Pairs("app=web")
	for i := range benchNodes {
		node := fixture.Node(fmt.Sprint("node-", i), "cpu=4 memory=32Gi", fmt.Sprint(corev1.LabelTopologyZone, "=", i%3))
		adjust(node, template)
		s.SetNode(node)
	}
	pods := make([]corev1.Pod, benchPods)
	for i := range pods {
		pods[i] = *template
		pods[i].Name = fmt.Sprint("pod-", i)
		pods[i].UID = fixture.Pod(pods[i].Name, "").UID
		s.SetPod(fixture.On(fmt.Sprint("node-", i%benchNodes), &pods[i]))
	}

	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		pod := &pods[i%benchPods]
		s.DeletePod(pod.UID)
		s.SetPod(pod)
		s.Step(b.Context())
		// The engine keeps nothing of a bound pod's object, so it can be reused.
		pod.Spec.NodeName = out.binding.Node
		s.SetPod(pod)
		pod.Spec.NodeName = ""
	}
}

// BenchmarkBareLoop is the yardstick for BenchmarkCycle/basic: the same
// filter and scores on as many nodes, with no framework round them.
func BenchmarkBareLoop(b *testing.B) {
	type node struct{ cpu, memory, pods, cpuUsed, memoryUsed, podsUsed int64 }
	const cpu, memory = 100, 500 << 20
	nodes, placed := make([]node, benchNodes), make([]*node, benchPods)
	for i := range nodes {
		nodes[i] = node{cpu: 4000, memory: 32 << 30, pods: 110}
	}
	at, sought := 0, engine.NodesSought(benchNodes, 0)
	for i := 0; b.Loop(); i++ {
		if n := placed[i%benchPods]; n != nil {
			n.cpuUsed, n.memoryUsed, n.podsUsed = n.cpuUsed-cpu, n.memoryUsed-memory, n.podsUsed-1
		}
		var best *node
		top := int64(-1)
		for range sought {
			n := &nodes[at]
			at = (at + 1) % benchNodes
			c, m := n.cpuUsed+cpu, n.memoryUsed+memory
			if c > n.cpu || m > n.memory || n.podsUsed >= n.pods {
				continue
			}
			skew := math.Abs(float64(c)/float64(n.cpu)-float64(m)/float64(n.memory)) / 2
			if score := ((n.cpu-c)*100/n.cpu+(n.memory-m)*100/n.memory)/2 + int64((1-skew)*100); score > top {
				best, top = n, score
			}
		}
		best.cpuUsed, best.memoryUsed, best.podsUsed = best.cpuUsed+cpu, best.memoryUsed+memory, best.podsUsed+1
		placed[i%benchPods] = best
	}
}
