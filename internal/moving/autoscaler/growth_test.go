package autoscaler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// summary is the new nodes as POOL/ZONE=N, and then the pods passed over as WORKLOAD:CAUSE@POOL=N.
func summary(g *growth) string {
	counts := map[string]int{}
	for _, n := range g.added {
		counts[strings.TrimSuffix(n.pool.Name+"/"+n.node.Labels[corev1.LabelTopologyZone], "/")]++
	}
	var words []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		words = append(words, fmt.Sprintf("%s=%d", key, counts[key]))
	}
	for _, row := range g.passedOver() {
		words = append(words, fmt.Sprintf("%s:%s@%s=%d", row.Workload, row.Cause, row.Pool, row.Pods))
	}
	return strings.Join(words, " ")
}

func TestGrowthAddsTheNodesThatAreNeededOrSaysWhyNot(t *testing.T) {
	for _, c := range []struct {
		name, want string
		build      func(s *site)
	}{
		{"room that exists comes first", "p=1", func(s *site) {
			s.addPool("p", 4, 1, 9)
			s.wait("web", 8, 1000)
		}},
		{"a terminating pod's room is coming", "", func(s *site) {
			s.addPool("p", 4, 1, 9)
			s.run("old", 4000, []int{0}, func(pod *corev1.Pod) { pod.DeletionTimestamp = new(metav1.Now()) })
			s.wait("web", 1, 4000)
		}},
		{"a preemptor has its node, and an untried pod no verdict", "", func(s *site) {
			s.addPool("p", 4, 1, 9)
			s.run("old", 4000, []int{0})
			s.wait("urgent", 1, 4000, func(pod *corev1.Pod) { pod.Status.NominatedNodeName = s.Nodes[0].Name })
			s.addPod("untried", 4000, nil)
		}},
		{"perNode pods take their share", "p=4 whole:tooLarge@p=1", func(s *site) {
			s.agent = 1000
			s.addPool("p", 4, 0, 9)
			s.wait("web", 12, 1000)
			s.wait("whole", 1, 4000)
		}},
		{"the largest pods go first", "p=3", func(s *site) {
			s.addPool("p", 4, 0, 9)
			s.wait("small", 3, 1000)
			s.wait("large", 3, 3000)
		}},
		{"one large node for many pods, and a small one for the rest", "large=1 small=1", func(s *site) {
			s.addPool("large", 16, 0, 9)
			s.addPool("small", 2, 0, 9)
			s.wait("web", 17, 1000)
		}},
		{"a node that later ones make redundant is dropped", "b=2", func(s *site) {
			s.addPool("a", 4, 0, 9)
			s.addPool("b", 8, 0, 9)
			s.wait("any", 4, 1000)
			s.wait("picky", 2, 6000, selecting(profile.PoolLabel, "b"))
		}},
		{"anti-affinity by host needs a node each", "p=3", func(s *site) {
			s.addPool("p", 4, 0, 9)
			s.wait("web", 3, 100, apart(corev1.LabelHostname))
		}},
		{"anti-affinity by zone runs out of zones", "p/b=1 web:otherRule@p=2", func(s *site) {
			s.addPool("p", 4, 1, 9, "a", "b")
			s.run("web", 100, []int{0}, apart(corev1.LabelTopologyZone))
			s.wait("web", 3, 100, apart(corev1.LabelTopologyZone))
		}},
		{"a pod's zone is the node's", "p/c=2 lost:wrongPool@p=1", func(s *site) {
			s.addPool("p", 4, 0, 9, "a", "b", "c")
			s.wait("web", 5, 1000, selecting(corev1.LabelTopologyZone, "c"))
			s.wait("lost", 1, 1000, selecting(corev1.LabelTopologyZone, "d"))
		}},
		{"a spread needs a node only in the zone that holds it back", "p/c=1", func(s *site) {
			s.addPool("p", 4, 3, 9, "a", "b", "c")
			s.run("ballast", 4000, []int{2})
			s.wait("web", 12, 1000, overZones)
		}},
		{"no node helps a spread whose emptiest zone cannot grow", "web:otherRule@p=3", func(s *site) {
			s.addPool("p", 4, 2, 9, "a", "b")
			s.addPool("fixed", 4, 1, 0, "c")
			s.run("ballast", 4000, []int{2})
			s.wait("web", 5, 1000, overZones)
		}},
		{"a taint makes the wrong pool", "web:wrongPool@p=1", func(s *site) {
			s.addPool("p", 4, 0, 9).Taints = []corev1.Taint{{Key: "k", Effect: corev1.TaintEffectNoSchedule}}
			s.wait("web", 1, 1000)
		}},
		{"so does one that may not grow", "web:wrongPool@fixed=1", func(s *site) {
			s.addPool("p", 4, 0, 9)
			s.addPool("fixed", 4, 1, 0)
			s.wait("web", 5, 1000, selecting(profile.PoolLabel, "fixed"))
		}},
		{"and one without the resource", "train:wrongPool@gpu=1", func(s *site) {
			s.addPool("p", 4, 0, 9)
			s.addPool("gpu", 4, 0, 0).Resources["nvidia.com/gpu"] = resource.MustParse("1")
			s.wait("train", 1, 1000, func(pod *corev1.Pod) {
				pod.Spec.Containers[0].Resources.Requests["nvidia.com/gpu"] = resource.MustParse("1")
			})
		}},
		{"at the maximum, priority decides", "p=2 low:atMaximum@p=2", func(s *site) {
			s.addPool("tiny", 1, 0, 9)
			s.addPool("p", 4, 0, 2)
			s.wait("low", 2, 4000)
			s.wait("high", 4, 2000, func(pod *corev1.Pod) { pod.Spec.Priority = new(int32(9)) })
		}},
		{"the scheduler's configuration decides", "p=1", func(s *site) {
			off := configv1.PluginSet{Disabled: []configv1.Plugin{{Name: "TaintToleration"}}}
			s.config = &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{{Plugins: &configv1.Plugins{MultiPoint: off}}}}
			s.addPool("p", 4, 0, 9).Taints = []corev1.Taint{{Key: "k", Effect: corev1.TaintEffectNoSchedule}}
			s.wait("web", 1, 1000)
		}},
	} {
		s := &site{}
		c.build(s)
		if got := summary(s.plan(outlook{})); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestANodeBeingDrainedIsRecalledBeforeOneIsAdded(t *testing.T) {
	s := &site{}
	s.addPool("p", 4, 3, 9)
	for _, node := range s.Nodes[1:] {
		node.Spec = corev1.NodeSpec{Unschedulable: true, Taints: []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}}
	}
	s.wait("web", 6, 1000)
	g := s.plan(outlook{retiring: []string{s.Nodes[1].Name, s.Nodes[2].Name}})
	if len(g.added) != 0 || !maps.Equal(g.recalled, map[string]bool{s.Nodes[1].Name: true}) {
		t.Errorf("added %q and recalled %v", summary(g), g.recalled)
	}
}

func TestLikePodsGetExactlyTheNodesThatArithmeticGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &site{agent: rapid.IntRange(0, 900).Draw(t, "agent")}
		nodes, headroom := rapid.IntRange(0, 3).Draw(t, "nodes"), rapid.IntRange(1, 12).Draw(t, "headroom")
		pods, size := rapid.IntRange(1, 60).Draw(t, "pods"), rapid.IntRange(100, 3000).Draw(t, "size")
		s.addPool("p", 4, nodes, nodes+headroom, "a", "b")
		s.wait("web", pods, size)

		each := (4000 - s.agent) / size
		want := min(headroom, max(0, (pods+each-1)/each-nodes))
		var left notGrown
		if over := pods - (nodes+want)*each; over > 0 {
			left = notGrown{{Workload: "web", Cause: result.AtMaximum, Pods: over, Pool: "p", Detail: fmt.Sprint("its maximum is ", nodes+headroom)}}
		}
		if g := s.plan(outlook{}); len(g.added) != want || !slices.Equal(g.passedOver(), left) {
			t.Fatalf("got %q, want %d nodes and %+v", summary(g), want, left)
		}
	})
}

func TestMixedPodsFitTheirPlanAndAskForNothingMoreWhileItBoots(t *testing.T) {
	rules := []edit{func(*corev1.Pod) {}, apart(corev1.LabelHostname), apart(corev1.LabelTopologyZone), selecting(profile.PoolLabel, "q"), overZones}
	rapid.Check(t, func(t *rapid.T) {
		s := &site{agent: 200}
		s.addPool("p", 4, 3, rapid.IntRange(3, 20).Draw(t, "most"), "a", "b", "c")
		s.addPool("q", 8, 0, 3, "a", "b")
		pods := 0
		for i := range rapid.IntRange(1, 5).Draw(t, "workloads") {
			count := rapid.IntRange(1, 20).Draw(t, "pods")
			s.wait(fmt.Sprint("w", i), count, rapid.IntRange(100, 5000).Draw(t, "size"), rules[rapid.IntRange(0, len(rules)-1).Draw(t, "rule")])
			pods += count
		}

		g := s.plan(outlook{})
		for _, row := range g.passedOver() {
			pods -= row.Pods
		}
		if pods != len(g.seats()) {
			t.Fatalf("%d pods were not passed over, but %d have a place", pods, len(g.seats()))
		}
		for _, n := range g.added {
			id, _ := g.world.Lookup(n.node.Name)
			cpu := g.world.Resource(corev1.ResourceCPU)
			if len(g.seatedOn(id)) == 0 || cpu.Requested[id] > cpu.Allocatable[id] || g.inPool[n.pool.Name] > n.pool.record.Max {
				t.Fatalf("%s is empty, overfull or one too many: %s", n.node.Name, summary(g))
			}
		}
		if again := s.plan(outlook{booting: g.added, seats: g.seats()}); len(again.added) > 0 {
			t.Fatalf("after %q, the next round adds %q", summary(g), summary(again))
		}
	})
}

func TestTheResultKeepsThePeakOfPodsThatNoLongerWait(t *testing.T) {
	var rows notGrown
	for _, pods := range []int{2, 5, 3} {
		rows.update(notGrown{{Workload: "web", Cause: result.AtMaximum, Pods: pods}})
	}
	rows.update(notGrown{{Workload: "big", Cause: result.TooLarge, Pods: 1}})
	if want := (notGrown{{Workload: "big", Cause: result.TooLarge, Pods: 1, Peak: 1}, {Workload: "web", Cause: result.AtMaximum, Peak: 5}}); !slices.Equal(rows, want) {
		t.Errorf("got %+v", rows)
	}
}

func TestHeadroomScalesThoughThePoolKeepsItsOneNode(t *testing.T) {
	p := &profile.Profile{Cluster: profile.Cluster{Pools: []profile.Pool{
		{Name: "fixed", Nodes: 99}, {Name: "small", Nodes: 1, Autoscale: &profile.Autoscale{Min: 1, Max: 21}},
	}}}
	if got := newPools(p, 10, func(n int) int { return p.Scaled(n, 10) })[1].record; got.Min != 1 || got.Max != 3 {
		t.Errorf("got %+v, want a tenth of the headroom", got)
	}
}

func TestLimitsScaleWithTheirPool(t *testing.T) {
	p := &profile.Profile{Cluster: profile.Cluster{Pools: []profile.Pool{
		{Name: "full", Nodes: 2, Autoscale: &profile.Autoscale{Min: 1, Max: 2}}, {Name: "fixed", Nodes: 1}, {Name: "empty", Autoscale: &profile.Autoscale{Max: 4}},
	}}}
	var got []result.ScaledPool
	for _, pool := range newPools(p, 30, func(n int) int { return 10 * n }) {
		got = append(got, pool.record)
	}
	if want := []result.ScaledPool{{Name: "full", Min: 10, Max: 20}, {Name: "fixed"}, {Name: "empty", Max: 40}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
