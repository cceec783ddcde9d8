package autoscaler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
)

func (s *site) consolidation(after time.Duration) *consolidation {
	return newConsolidation(profile.Consolidation{Below: 50, After: metav1.Duration{Duration: after}}, s, s.pools)
}

func (s *site) addBudget(app string, allowed int32) {
	s.Objects = append(s.Objects, &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: app},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}},
		Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: allowed},
	})
}

// choice is the last digit of each node to remove, and then the kept ones as CAUSE=N.
func (s *site) choice(c *consolidation) string {
	w := s.world()
	c.survey(w, 0)
	chosen, kept := c.choose(w, whatif.Whole(s.Snapshot), c.ripe(0, 0))
	var words []string
	for _, n := range chosen {
		words = append(words, n.name[len(n.name)-1:])
	}
	for _, k := range kept {
		words = append(words, fmt.Sprintf("%s=%d", k.Cause, k.Nodes))
	}
	return strings.Join(words, " ")
}

func TestConsolidationRemovesOnlyNodesWhosePodsCanMove(t *testing.T) {
	for _, c := range []struct {
		name, want string
		build      func(s *site)
	}{
		{"empty nodes go, down to the minimum", "3 2 atMinimum=2", func(s *site) { s.pools[0].record.Min = 2 }},
		{"the emptiest go first, and those half used stay", "2 3", func(s *site) {
			s.deploy(500, []int{0, 0, 0, 0, 1, 1, 1, 1, 2, 3, 3})
		}},
		{"the room is counted once", "3 2 noRoom=2", func(s *site) { s.deploy(1500, []int{0, 1, 2, 3}) }},
		{"a pod without an owner holds its node", "3 2 noOwner=2", func(s *site) { s.run("bare", 100, []int{0, 1}) }},
		{"anti-affinity holds its nodes", "3 noRoom=3", func(s *site) { s.deploy(100, []int{0, 1, 2}, apart(corev1.LabelHostname)) }},
		{"a spread that honours taints does not count the node being emptied", "3 2 noRoom=2", func(s *site) {
			s.deploy(1500, []int{0, 1, 2, 3}, overZones, func(pod *corev1.Pod) {
				spread := &pod.Spec.TopologySpreadConstraints[0]
				spread.TopologyKey, spread.NodeTaintsPolicy = corev1.LabelHostname, new(corev1.NodeInclusionPolicyHonor)
			})
		}},
		{"a budget is spent once", "3 budget=3", func(s *site) {
			s.deploy(100, []int{0, 1, 2, 3})
			s.addBudget("web", 1)
		}},
		{"pods on their way need room too", "3 2 noRoom=2", func(s *site) {
			s.addPod("new", 3000, nil)
			s.addPod("new", 3000, nil)
		}},
		{"a failed node is neither removed nor counted toward the minimum", "2 1 atMinimum=1", func(s *site) {
			s.pools[0].record.Min, s.Nodes[3].Status.Conditions[0].Status = 1, corev1.ConditionUnknown
		}},
		{"a pool without autoscale keeps its nodes", "", func(s *site) { s.pools[0].Autoscale = nil }},
	} {
		s := &site{agent: 250}
		s.addPool("p", 4, 4, 9)
		c.build(s)
		if got := s.choice(s.consolidation(0)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestANodeWhoseDrainFailedIsTriedAgainOnlyAfterItWasWellUsed(t *testing.T) {
	s := &site{}
	s.addPool("p", 4, 2, 9)
	s.deploy(1000, []int{0, 0, 1})
	c := s.consolidation(0)
	c.failed[s.Nodes[1].Name] = true
	before := s.choice(c)
	s.run("visitor", 2000, []int{1})
	during := s.choice(c)
	s.Pods = s.Pods[:3]
	if after := s.choice(c); before != "drainFailed=1" || during != "" || after != "1" {
		t.Errorf("got %q, %q and %q", before, during, after)
	}
}

func TestANodeIsRipeAfterAnUnbrokenSpellSinceTheLastGrowth(t *testing.T) {
	s := &site{}
	s.addPool("p", 4, 1, 9)
	c := s.consolidation(10)
	for _, step := range []struct {
		now, grown time.Duration
		used, ripe bool
	}{{now: 0}, {now: 9}, {now: 10, ripe: true}, {now: 11, used: true}, {now: 12}, {now: 21}, {now: 22, grown: 15}, {now: 25, grown: 15, ripe: true}} {
		if s.Pods = nil; step.used {
			s.run("web", 2000, []int{0})
		}
		c.survey(s.world(), step.now)
		if ripe := len(c.ripe(step.grown, step.now)) == 1; ripe != step.ripe {
			t.Errorf("%+v: ripe is %v", step, ripe)
		}
	}
}
