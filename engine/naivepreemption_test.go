package engine_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func budgetOf(name, selector string, allowed int32, disrupted string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: fixture.Selecting(selector)},
		Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: allowed, DisruptedPods: map[string]metav1.Time{disrupted: {}}},
	}
}

func startOf(pod *corev1.Pod) int64 {
	if pod.Status.StartTime == nil {
		return math.MaxInt64
	}
	return pod.Status.StartTime.Unix()
}

// naiveVictims returns a node's victims, most important first, and a cost that sorts as the choice between nodes does.
func naiveVictims(c naiveCluster, nominees []*corev1.Pod, budgets []*policyv1.PodDisruptionBudget, pod *corev1.Pod, node string) (victims []string, cost []int64) {
	ranked := slices.SortedFunc(slices.Values(c[node].pods), func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(*b.Spec.Priority, *a.Spec.Priority), cmp.Compare(startOf(a), startOf(b)), cmp.Compare(a.Name, b.Name))
	})
	kept := ahead(ranked, pod)
	lower := ranked[len(kept):]
	if !c.with(node, kept).fitsBeside(nominees, pod, node) {
		return nil, nil
	}
	protected := map[*corev1.Pod]bool{}
	for _, budget := range budgets {
		left := budget.Status.DisruptionsAllowed
		for _, other := range lower {
			_, disrupted := budget.Status.DisruptedPods[other.Name]
			if selector := budget.Spec.Selector; !disrupted && len(selector.MatchLabels) > 0 && selects(selector, other) {
				left--
				protected[other] = protected[other] || left < 0
			}
		}
	}
	for _, turn := range []bool{true, false} {
		for _, other := range lower {
			if protected[other] == turn && c.with(node, kept, []*corev1.Pod{other}).fitsBeside(nominees, pod, node) {
				kept = append(kept, other)
			}
		}
	}
	for _, other := range lower {
		if slices.Contains(kept, other) {
			continue
		}
		if cost == nil {
			cost = []int64{0, int64(*other.Spec.Priority), 0, 0, -startOf(other)}
		}
		if protected[other] {
			cost[0]++
		}
		victims, cost[2], cost[3] = append(victims, other.Name), cost[2]+int64(*other.Spec.Priority)+1<<31, cost[3]+1
	}
	return victims, cost
}

func namesOf(victims []engine.Victim) (names []string) {
	for _, victim := range victims {
		names = append(names, victim.Name)
	}
	return names
}

func TestPreemptionMatchesTheNaiveScheduler(t *testing.T) {
	preemptions := 0
	fixture.Check(t, func(t *rapid.T) {
		c, naive, nominees := cluster.New(), naiveCluster{}, map[string][]*corev1.Pod{}
		framework, err := engine.NewFramework(c, engine.Profile{Plugins: plugins.Default()})
		expect(t, "error", err, nil)
		for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
			n := naiveNode{Node: fixture.DrawHost(t, fmt.Sprint("n", i))}
			c.SetNode(n.Node)
			for j := range rapid.IntRange(3, 7).Draw(t, "pods") {
				pod := fixture.DrawNeighbour(t, fmt.Sprint(n.Name, "-", j))
				if start := fixture.OneOf[int64](t, "start", 1, 2, 3, 0); start > 0 {
					pod.Status.StartTime = &metav1.Time{Time: time.Unix(start, 0)}
				}
				// kube-scheduler heeds a nominee's anti-affinity only at times, which the twin does not model.
				if pod.Spec.Affinity.PodAntiAffinity == nil && fixture.OneOf(t, "nominee", false, false, false, false, true) {
					nominees[n.Name] = append(nominees[n.Name], pod)
					c.Nominate(c.NewPod(pod), n.Name)
					continue
				}
				if n.portTaken(pod) {
					pod.Spec.Containers[0].Ports = nil
				}
				n.pods = append(n.pods, pod)
				c.Place(c.NewPod(pod), n.Name)
			}
			naive[n.Name] = n
		}

		budgets := map[string]*policyv1.PodDisruptionBudget{}
		for range 10 {
			budget := budgetOf(fixture.OneOf(t, "budget", "x", "y"), fixture.OneOf(t, "protects", "app=a", "app=b", ""),
				fixture.OneOf[int32](t, "allowed", 0, 1, 2), fixture.OneOf(t, "disrupted", "", "n0-0", "n1-1"))
			budgets[budget.Name] = budget
			c.SetObject(budget)
			pod := fixture.DrawNeighbour(t, "p")
			pod.Spec.Priority = new(fixture.OneOf[int32](t, "rank", 30, 20, 10))
			verdict, err := framework.Explain(c.NewPod(pod))
			expect(t, "error", err, nil)

			got, want := map[string][]string{}, map[string][]string{}
			var lowest []int64
			for node := range naive {
				expect(t, node+" is feasible", slices.Contains(verdict.Feasible, node), naive.fitsBeside(nominees[node], pod, node))
				victims, cost := naiveVictims(naive, nominees[node], sortedValues(budgets), pod, node)
				switch order := slices.Compare(cost, lowest); {
				case victims == nil || len(verdict.Feasible) > 0:
				case lowest == nil || order < 0:
					want, lowest = map[string][]string{node: victims}, cost
				case order == 0:
					want[node] = victims
				}
			}
			if p := verdict.Preemption; p != nil {
				preemptions++
				for _, choice := range append(slices.Clip(p.Ties), *p) {
					got[choice.Node] = namesOf(choice.Victims)
				}
			}
			expect(t, "best choices", got, want)
		}
	})
	expect(t, "many verdicts preempt", preemptions > 100, true)
}
