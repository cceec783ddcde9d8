package quality

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	zone, host                     = corev1.LabelTopologyZone, corev1.LabelHostname
	gpu        corev1.ResourceName = "nvidia.com/gpu"
)

// world is a cluster as whole objects, with its history.
type world struct {
	nodes   []*corev1.Node
	bound   []*corev1.Pod
	history []journal.Change
}

func (w *world) write(op journal.Op, plural string, object apikinds.Object) {
	data, _ := object.Marshal()
	key := keyspace.Key(plural, object.GetNamespace(), object.GetName())
	w.history = append(w.history, journal.Change{Version: uint64(len(w.history) + 2), Op: op, Key: key, Object: data})
}

func amounts(cpu, memory, gpus int) corev1.ResourceList {
	count := func(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
	return corev1.ResourceList{corev1.ResourceCPU: count(cpu), corev1.ResourceMemory: count(memory << 30), gpu: count(gpus)}
}

func newWorld(random *rand.Rand, nodes int) *world {
	w := &world{}
	for i := range nodes {
		name := fmt.Sprint("n", i)
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
			host: name, zone: strconv.Itoa(i % 3), "disk": []string{"ssd", "hdd"}[random.IntN(2)],
		}}}
		node.Status.Allocatable = amounts(4+random.IntN(12), 8+random.IntN(24), 2*random.IntN(2))
		node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
		if random.IntN(4) == 0 {
			node.Spec.Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectPreferNoSchedule}}
		}
		w.nodes = append(w.nodes, node)
		w.write(journal.Created, nodeResource, node)
	}
	return w
}

var workloads = []string{"apart", "fast", "near", "spread", "train"}

func newPod(workload string, slot int) *corev1.Pod {
	name := fmt.Sprint(workload, "-", slot)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, UID: types.UID(name), Labels: map[string]string{"app": workload}}}
	app := func(name string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	}
	onHost := func(name string) []corev1.WeightedPodAffinityTerm {
		return []corev1.WeightedPodAffinityTerm{{Weight: 5, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: host, LabelSelector: app(name)}}}
	}
	requests := amounts(2, 3, 0)
	switch workload {
	case "apart":
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: onHost("apart")}}
	case "near":
		pod.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: onHost("fast")}}
	case "fast":
		requests = amounts(3, 2, 0)
		ssd := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "disk", Operator: corev1.NodeSelectorOpIn, Values: []string{"ssd"}}}}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 5, Preference: ssd}},
		}}
	case "spread":
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{TopologyKey: zone, MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: app("spread")},
		}
	case "train":
		requests, pod.Spec.NodeSelector = amounts(1, 6, 1), map[string]string{"disk": "ssd"}
		pod.Spec.Tolerations = []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}
	}
	pod.Spec.Containers = []corev1.Container{{Name: "c", Resources: corev1.ResourceRequirements{Requests: requests}}}
	return pod
}

func (w *world) bind(pod *corev1.Pod, node string) {
	pod.Spec.NodeName, w.bound = node, append(w.bound, pod)
	w.write(journal.Updated, podResource, pod)
}

// disturb has a bound pod start, finish, be deleted or begin to terminate.
func (w *world) disturb(random *rand.Rand) {
	i := random.IntN(len(w.bound))
	pod, op := w.bound[i], journal.Updated
	switch random.IntN(4) {
	case 0:
		pod.Status.Phase = corev1.PodRunning
	case 1:
		pod.DeletionTimestamp = new(metav1.Unix(1, 0))
	case 2:
		pod.Status.Phase, w.bound = corev1.PodSucceeded, slices.Delete(w.bound, i, i+1)
	case 3:
		op, w.bound = journal.Deleted, slices.Delete(w.bound, i, i+1)
	}
	w.write(op, podResource, pod)
}

func find(_, name string) (slot int, workload string, ok bool) {
	workload, digits, _ := strings.Cut(name, "-")
	slot, err := strconv.Atoi(digits)
	return slot, workload, err == nil
}

func (w *world) judged(t *testing.T, options Options) *result.Quality {
	t.Helper()
	options.Find = find
	judge := NewJudge(options)
	for _, change := range w.history {
		judge.Observe(change)
	}
	q, err := judge.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return q
}
