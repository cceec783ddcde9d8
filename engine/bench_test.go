package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

const (
	benchNodes = 5000
	// A round is a turn of each thing compared, so that all meet the same noise.
	cyclesPerRound = 200
	// Fewer rounds, as with -benchtime=1x, are a smoke test and are not judged.
	roundsToJudge = 20
	// mostGrowth allows for the cache misses of a fuller cluster. The pods grow at least tenfold.
	mostGrowth = 1.5
)

// rig is a Scheduler with the yardsticks' nodes, and an Output that keeps the latest of everything.
type rig struct {
	*engine.Scheduler
	binding  *engine.Binding
	failure  engine.Failure
	eviction *engine.Eviction
}

func (r *rig) Bind(b *engine.Binding)   { r.binding = b }
func (r *rig) Report(f engine.Failure)  { r.failure = f }
func (r *rig) Evict(e *engine.Eviction) { r.eviction = e }

func newRig(b *testing.B, percentage int, taints string) *rig {
	r := &rig{}
	var err error
	r.Scheduler, err = engine.New(engine.Config{
		Profiles: []engine.Profile{{PercentageOfNodesToScore: percentage, Plugins: plugins.Default()}},
		Now:      time.Now, Random: rand.New(rand.NewPCG(1, 2)), Output: r,
	})
	if err != nil {
		b.Fatal(err)
	}
	for i := range benchNodes {
		name := fmt.Sprint("node-", i)
		node := fixture.Node(name, "cpu=4 memory=32Gi", fmt.Sprint(corev1.LabelTopologyZone, "=", i%3, " ", corev1.LabelHostname, "=", name))
		node.Spec.Taints = fixture.Taints(taints)
		r.SetNode(node)
	}
	return r
}

type workload struct {
	name       string
	percentage int
	taints     string
	spec       corev1.PodSpec
	// A cycle is timed with the yardstick's pods placed, and with few.
	placed, few int
	// It must cost at most limit, or at most bareLoops. Zero is no limit.
	limit     time.Duration
	bareLoops float64
}

// cycler returns a pod's whole way through the engine: it is queued, scheduled,
// seen bound and, placed pods later, deleted. That returns the nodes examined.
func (w workload) cycler(b *testing.B, placed int) func() int {
	r, template, uids := newRig(b, w.percentage, w.taints), fixture.Pod("", "cpu=100m memory=500Mi"), make([]types.UID, placed)
	w.spec.Containers = template.Spec.Containers
	template.Labels, template.Spec = fixture.Pairs("app=web"), w.spec
	for i := range uids {
		uids[i] = types.UID(fmt.Sprint("pod-", i))
	}
	next := 0
	cycle := func() int {
		// The engine keeps nothing of a bound pod's object, so it can be reused.
		template.Name, template.UID, template.Spec.NodeName = string(uids[next]), uids[next], ""
		next, r.binding = (next+1)%placed, nil
		r.DeletePod(template.UID)
		r.SetPod(template)
		if r.Step(b.Context()); r.binding == nil {
			b.Fatal(r.failure.Message)
		}
		template.Spec.NodeName = r.binding.Node
		r.SetPod(template)
		return r.binding.Examined
	}
	for range placed {
		cycle()
	}
	return cycle
}

// timing holds each round's nanoseconds.
type timing struct{ perCycle, perNode []float64 }

func (t *timing) round(cycle func() int) {
	examined, start := 0, time.Now()
	for range cyclesPerRound {
		examined += cycle()
	}
	took := float64(time.Since(start))
	t.perCycle, t.perNode = append(t.perCycle, took/cyclesPerRound), append(t.perNode, took/float64(examined))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkCycle holds the yardsticks to their limits. Its figures are medians of rounds.
func BenchmarkCycle(b *testing.B) {
	own := fixture.Selecting("app=web")
	spread := corev1.PodSpec{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{
		{MaxSkew: 5, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: own},
	}}
	apart := corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: own}},
	}}}
	pooled := corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "pool", Value: "batch"}}, NodeSelector: fixture.Pairs(corev1.LabelTopologyZone + "=1")}
	for _, w := range []workload{
		{name: "basic", placed: 50_000, few: 500, limit: 25 * time.Microsecond, bareLoops: 5},
		{name: "spread", spec: spread, placed: 50_000, few: 500, limit: 100 * time.Microsecond, bareLoops: 20},
		{name: "anti-affinity", spec: apart, placed: 4000, few: 400, limit: 100 * time.Microsecond, bareLoops: 20},
		{name: "all-nodes", percentage: 100, placed: 50_000, few: 500},
		{name: "taint-and-selector", taints: "pool=batch:NoSchedule", spec: pooled, placed: 50_000, few: 500},
	} {
		b.Run(w.name, w.benchmark)
	}
}

func (w workload) benchmark(b *testing.B) {
	fullCycle, sparseCycle, bareCycle := w.cycler(b, w.placed), w.cycler(b, w.few), bareLoop(w.placed, w.percentage)
	var full, sparse, bare timing
	for b.Loop() {
		full.round(fullCycle)
		sparse.round(sparseCycle)
		bare.round(bareCycle)
	}
	cost := time.Duration(median(full.perCycle))
	bareLoops, growth := float64(cost)/median(bare.perCycle), median(full.perNode)/median(sparse.perNode)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(cost)/float64(time.Microsecond), "µs/cycle")
	b.ReportMetric(bareLoops, "bare-loops/cycle")
	b.ReportMetric(median(full.perNode), "ns/node")
	b.ReportMetric(median(sparse.perNode), "ns/node-with-few-pods")
	if b.N < roundsToJudge || w.limit == 0 {
		return
	}
	if cost > w.limit && bareLoops > w.bareLoops {
		b.Errorf("a cycle costs %s and %.1f bare loops; want at most %s or %g", cost, bareLoops, w.limit, w.bareLoops)
	}
	if growth > mostGrowth {
		b.Errorf("a node costs %.2f times as much with %d pods placed as with %d; want at most %g", growth, w.placed, w.few, mostGrowth)
	}
}

// bareLoop is the filter and scores of a basic pod, on as many nodes as a search seeks, with no framework round them.
func bareLoop(pods, percentage int) func() int {
	type node struct{ cpu, memory, pods, cpuUsed, memoryUsed, podsUsed int64 }
	const cpu, memory = 100, 500 << 20
	nodes, placed := make([]node, benchNodes), make([]*node, pods)
	for i := range nodes {
		nodes[i] = node{cpu: 4000, memory: 32 << 30, pods: 110}
	}
	cycles, sought := 0, engine.NodesSought(benchNodes, percentage)
	return func() int {
		if n := placed[cycles%pods]; n != nil {
			n.cpuUsed, n.memoryUsed, n.podsUsed = n.cpuUsed-cpu, n.memoryUsed-memory, n.podsUsed-1
		}
		var best *node
		top, at := int64(-1), cycles*sought%benchNodes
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
		placed[cycles%pods] = best
		cycles++
		return sought
	}
}
