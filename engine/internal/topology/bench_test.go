package topology_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

const benchNodes = 5000

type benchOutput struct {
	tb   testing.TB
	node string
}

func (o *benchOutput) Bind(b *engine.Binding)  { o.node = b.Node }
func (o *benchOutput) Report(f engine.Failure) { o.tb.Fatal(f.Message) }
func (o *benchOutput) Evict(*engine.Eviction)  { o.tb.Fatal("a pod was evicted") }

// style gives a workload's pod its rules.
type style func(s *engine.Scheduler, pod *corev1.Pod)

func plain(*engine.Scheduler, *corev1.Pod) {}

func spreadOver(maxSkew int32, keys ...string) style {
	return func(_ *engine.Scheduler, pod *corev1.Pod) {
		for _, key := range keys {
			pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
				TopologyKey: key, MaxSkew: maxSkew, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: metav1.SetAsLabelSelector(pod.Labels),
			})
		}
	}
}

func onePerNode(_ *engine.Scheduler, pod *corev1.Pod) {
	terms := []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: metav1.SetAsLabelSelector(pod.Labels)}}
	pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
}

func behindService(s *engine.Scheduler, pod *corev1.Pod) {
	s.SetObject(&corev1.Service{ObjectMeta: pod.ObjectMeta, Spec: corev1.ServiceSpec{Selector: pod.Labels}})
}

// BenchmarkOneWorkload times whole cycles with the default plugins, at several numbers of pods placed.
func BenchmarkOneWorkload(b *testing.B) {
	for _, test := range []struct {
		name  string
		style style
		pods  []int
	}{
		{"plain", plain, []int{50_000}},
		{"spread", spreadOver(5, corev1.LabelTopologyZone), []int{5000, 50_000}},
		{"strict-spread", spreadOver(1, corev1.LabelHostname), []int{2500, 52_500}},
		{"default-spread", behindService, []int{5000, 50_000}},
		{"anti-affinity", onePerNode, []int{2000, 4000}},
	} {
		for _, pods := range test.pods {
			b.Run(fmt.Sprint(test.name, "/pods=", pods), func(b *testing.B) { benchmarkCycles(b, 1, pods, test.style) })
		}
	}
}

// BenchmarkManyWorkloads takes the workloads in turn. The most of them need more counters than are kept.
func BenchmarkManyWorkloads(b *testing.B) {
	for _, workloads := range []int{100, 1000, 25_000} {
		b.Run(fmt.Sprint("workloads=", workloads), func(b *testing.B) {
			benchmarkCycles(b, workloads, 50_000, spreadOver(5, corev1.LabelTopologyZone, corev1.LabelHostname), onePerNode, behindService)
		})
	}
}

// benchmarkCycles keeps a number of pods placed, and times the replacement of the oldest.
func benchmarkCycles(b *testing.B, workloads, placed int, styles ...style) {
	out := &benchOutput{tb: b}
	s, err := engine.New(engine.Config{
		Profiles: []engine.Profile{{Plugins: plugins.Default()}},
		Now:      time.Now, Random: rand.New(rand.NewPCG(1, 2)), Output: out,
	})
	if err != nil {
		b.Fatal(err)
	}
	for i := range benchNodes {
		name := fmt.Sprint("node-", i)
		s.SetNode(fixture.Node(name, "cpu=4 memory=32Gi", fmt.Sprintf("%s=%s %s=%d", corev1.LabelHostname, name, corev1.LabelTopologyZone, i%3)))
	}
	templates := make([]*corev1.Pod, workloads)
	for i := range templates {
		templates[i] = fixture.Pod(fmt.Sprint("workload-", i), "cpu=100m memory=500Mi")
		templates[i].Labels = fixture.Pairs("part-of=shop app=" + templates[i].Name)
		styles[i%len(styles)](s, templates[i])
	}
	pods := make([]corev1.Pod, placed)
	schedule := func(pod *corev1.Pod) {
		s.SetPod(pod)
		s.Step(b.Context())
		// The engine keeps nothing of a bound pod's object, so it can be reused.
		pod.Spec.NodeName = out.node
		s.SetPod(pod)
		pod.Spec.NodeName = ""
	}
	for i := range pods {
		pods[i] = *templates[i%workloads]
		pods[i].UID = fixture.Pod(fmt.Sprint("pod-", i), "").UID
		schedule(&pods[i])
	}

	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		s.DeletePod(pods[i%placed].UID)
		schedule(&pods[i%placed])
	}
}
