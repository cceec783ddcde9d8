package descheduler

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

func constraint(key string, maxSkew int, when corev1.UnsatisfiableConstraintAction) corev1.TopologySpreadConstraint {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	return corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: int32(maxSkew), WhenUnsatisfiable: when, LabelSelector: selector}
}

var softZones = constraint(corev1.LabelTopologyZone, 1, corev1.ScheduleAnyway)

// zoned has a node in each zone, with that many pods under the constraints.
func zoned(counts []int, constraints ...corev1.TopologySpreadConstraint) (s moving.Snapshot) {
	pool := profile.Pool{Name: "n", MaxPods: 110, Resources: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("64")}}
	for i, count := range counts {
		pool.Zones = []string{fmt.Sprint("zone-", i)}
		s.Nodes = append(s.Nodes, pool.Node(i))
		for range count {
			s.Pods = append(s.Pods, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("web-", len(s.Pods)), Labels: map[string]string{"app": "web"}},
				Spec:       corev1.PodSpec{NodeName: pool.NodeName(i), TopologySpreadConstraints: constraints, Containers: []corev1.Container{{Name: "c"}}},
			})
		}
	}
	return s
}

func appOf(pod *corev1.Pod) string { return pod.Labels["app"] }

func anyPod(*corev1.Pod) bool { return true }

// repairFirst plans for the first spread. It returns the evictions from each node, and the skew that they should leave.
func repairFirst(s moving.Snapshot, config *configv1.KubeSchedulerConfiguration, limit int, movable func(*corev1.Pod) bool) (from []int, skew int) {
	w, err := whatif.New(config, s)
	if err != nil {
		panic(err)
	}
	p := &planner{world: w, spreads: spreadsOf(s, appOf), movable: func(pod *corev1.Pod, _ string) bool { return movable(pod) }}
	from = make([]int, len(s.Nodes))
	for _, pod := range p.repair(p.spreads[0], limit) {
		from[slices.IndexFunc(s.Nodes, func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName })]++
	}
	return from, p.spreads[0].skew()
}

// fewestMoves tries every band of counts that the constraint allows.
func fewestMoves(counts []int, maxSkew int) int {
	total := 0
	for _, count := range counts {
		total += count
	}
	fewest := total
	for least := 0; least*len(counts) <= total; least++ {
		over, under := 0, 0
		for _, count := range counts {
			over, under = over+max(0, count-least-maxSkew), under+max(0, least-count)
		}
		if (least+maxSkew)*len(counts) >= total {
			fewest = min(fewest, max(over, under))
		}
	}
	return fewest
}

func TestRepairTakesTheFewestEvictions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.SliceOfN(rapid.IntRange(0, 15), 2, 5).Draw(t, "counts")
		counts[0]++
		maxSkew := rapid.IntRange(1, 4).Draw(t, "maxSkew")
		when := rapid.SampledFrom([]corev1.UnsatisfiableConstraintAction{corev1.DoNotSchedule, corev1.ScheduleAnyway}).Draw(t, "when")
		s := zoned(counts, constraint(corev1.LabelTopologyZone, maxSkew, when))
		// On small nodes the emptiest scores best, whatever the constraint allows.
		for _, node := range s.Nodes {
			node.Status.Allocatable[corev1.ResourceCPU] = resource.MustParse("2")
		}
		from, skew := repairFirst(s, nil, 1000, anyPod)
		evictions := 0
		for _, n := range from {
			evictions += n
		}
		if want := fewestMoves(counts, maxSkew); skew > maxSkew || evictions != want {
			t.Fatalf("evictions %v leave a skew of %d, and %d would do", from, skew, want)
		}
	})
}

func TestRepairEvictsOnlyWhereTheSuccessorDoesBetter(t *testing.T) {
	check := func(name string, s moving.Snapshot, config *configv1.KubeSchedulerConfiguration, limit int, movable func(*corev1.Pod) bool, wantSkew int, want ...int) {
		t.Helper()
		if from, skew := repairFirst(s, config, limit, movable); !slices.Equal(from, want) || skew != wantSkew {
			t.Errorf("%s: evictions %v leave a skew of %d, want %v and %d", name, from, skew, want, wantSkew)
		}
	}
	check("a round has its limit", zoned([]int{10, 10, 0}, softZones), nil, 3, anyPod, 6, 2, 1, 0)

	s := zoned([]int{7, 7, 5, 0}, softZones)
	s.Nodes[3].Spec.Unschedulable = true
	check("moves that leave the skew as it is are not made", s, nil, 9, anyPod, 7, 0, 0, 0, 0)

	s = zoned([]int{9, 0}, softZones)
	s.Nodes[1].Status.Allocatable[corev1.ResourcePods] = resource.MustParse("2")
	check("the better zone has room for two", s, nil, 9, anyPod, 5, 2, 0)

	s = zoned([]int{10, 6, 0}, softZones)
	check("the fullest zone's pods have no owner", s, nil, 9, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != s.Nodes[0].Name }, 7, 0, 3, 0)

	off := configv1.PluginSet{Disabled: []configv1.Plugin{{Name: "*"}}}
	blind := &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{{Plugins: &configv1.Plugins{Score: off}}}}
	check("the scheduler might put it back", zoned([]int{9, 0}, softZones), blind, 9, anyPod, 9, 0, 0)

	s = zoned([]int{2, 2, 4, 0}, softZones, constraint("rack", 1, corev1.ScheduleAnyway))
	for i, rack := range []string{"x", "x", "y", "x"} {
		s.Nodes[i].Labels["rack"] = rack
	}
	check("a level spread over racks is not given up for the zones", s, nil, 9, anyPod, 3, 1, 0, 0, 0)
}

func TestOnlyAPodThatStaysWasRefused(t *testing.T) {
	s, missed := zoned([]int{3, 1}), map[types.UID]bool{"gone": true}
	for _, pod := range s.Pods[1:] {
		pod.UID = types.UID(pod.Name)
		missed[pod.UID] = true
	}
	s.Pods[1].DeletionTimestamp, s.Nodes[1].Spec.Unschedulable = new(metav1.Now()), true
	if got := refusals(s, missed); got != 1 {
		t.Errorf("%d refusals, for one pod each that is gone, terminating, being drained and staying", got)
	}
}

func TestSkewIsCountedAsASchedulerDoes(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(s *moving.Snapshot, c *corev1.TopologySpreadConstraint)
		want []int
	}{
		"an empty zone counts": {func(*moving.Snapshot, *corev1.TopologySpreadConstraint) {}, []int{3}},
		"a node without its key": {func(s *moving.Snapshot, _ *corev1.TopologySpreadConstraint) {
			delete(s.Nodes[2].Labels, corev1.LabelTopologyZone)
		}, []int{1}},
		"too few domains": {func(s *moving.Snapshot, c *corev1.TopologySpreadConstraint) {
			s.Nodes, c.MinDomains = s.Nodes[:2], new(int32(3))
		}, []int{3}},
		"a terminating pod": {func(s *moving.Snapshot, _ *corev1.TopologySpreadConstraint) {
			s.Pods[0].DeletionTimestamp = new(metav1.Now())
		}, []int{2}},
		"an empty selector": {func(_ *moving.Snapshot, c *corev1.TopologySpreadConstraint) { c.LabelSelector = nil }, nil},
		"a taint, if honoured": {func(s *moving.Snapshot, c *corev1.TopologySpreadConstraint) {
			s.Nodes[2].Spec.Taints, c.NodeTaintsPolicy = []corev1.Taint{{Key: "k", Effect: corev1.TaintEffectNoSchedule}}, new(corev1.NodeInclusionPolicyHonor)
		}, []int{1}},
		"a node selector": {func(s *moving.Snapshot, _ *corev1.TopologySpreadConstraint) {
			s.Nodes[2].Labels[corev1.LabelOSStable] = "windows"
			for _, pod := range s.Pods {
				pod.Spec.NodeSelector = map[string]string{corev1.LabelOSStable: "linux"}
			}
		}, []int{1}},
		"matchLabelKeys": {func(s *moving.Snapshot, c *corev1.TopologySpreadConstraint) {
			c.MatchLabelKeys = []string{"version"}
			for i, pod := range s.Pods {
				pod.Labels["version"] = fmt.Sprint(i % 2)
			}
		}, []int{2, 1}},
	} {
		constraints := []corev1.TopologySpreadConstraint{softZones}
		s := zoned([]int{3, 2, 0}, constraints...)
		c.edit(&s, &constraints[0])
		var got []int
		for _, spread := range spreadsOf(s, appOf) {
			got = append(got, spread.skew())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: skews %v, want %v", name, got, c.want)
		}
	}
}

func TestHistoryKeepsChangesAndTheTimeOverMaxSkew(t *testing.T) {
	h := history{rules: map[rule]*result.Spread{}}
	for second, counts := range [][]int{{1, 1}, {4, 1}, {4, 1}, {3, 2}, {3, 2}} {
		h.note(spreadsOf(zoned(counts, softZones), appOf), float64(second))
	}
	got := h.spreads()[0]
	want := []result.SkewAt{{Seconds: 0, Skew: 0}, {Seconds: 1, Skew: 3}, {Seconds: 3, Skew: 1}, {Seconds: 4, Skew: 1}}
	if got.Workload != "web" || got.Peak != 3 || got.End != 1 || got.SecondsOver != 2 || !slices.Equal(got.Skew, want) {
		t.Errorf("got %+v", got)
	}
}

func TestEvictionsThatDoNotHelpEndUntilSomethingElseChanges(t *testing.T) {
	var s stamina
	var got []bool
	for _, unevenness := range []int{50, 40, 42, 40, 42, 42, 60} {
		if got = append(got, s.allows(unevenness)); got[len(got)-1] {
			s.fruitless++
		}
	}
	if want := []bool{true, true, true, true, false, false, true}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
