package preemption

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine/cluster"
)

// maxShapes bounds the cache of matches. Emptying it only costs matching again.
const maxShapes = 1 << 14

// budgets tells which pods the disruption budgets protect.
type budgets struct {
	table    *cluster.Table[*policyv1.PodDisruptionBudget]
	revision uint64 // of the table, when the caches were last emptied

	byNamespace map[string][]*budget
	byShape     map[*cluster.Shape][]*budget

	round       int // numbers the calls of protectedFirst
	unprotected []*cluster.Pod
}

type budget struct {
	status   *policyv1.PodDisruptionBudgetStatus
	selector labels.Selector
	round    int   // in which left was last reset
	left     int32 // disruptions
}

func newBudgets(c *cluster.Cluster) *budgets {
	return &budgets{table: cluster.TableOf[*policyv1.PodDisruptionBudget](c)}
}

// protectedFirst lets the pods spend their budgets in order. It moves those
// that overdraw one to the front, keeping the order otherwise, and counts them.
func (b *budgets) protectedFirst(pods []*cluster.Pod) (protected int) {
	if b.table.Len() == 0 {
		return 0
	}
	if b.revision != b.table.Revision() || len(b.byShape) >= maxShapes {
		b.revision, b.byNamespace, b.byShape = b.table.Revision(), map[string][]*budget{}, map[*cluster.Shape][]*budget{}
	}
	b.round++
	b.unprotected = b.unprotected[:0]
	for _, pod := range pods {
		if b.spend(pod) {
			pods[protected] = pod
			protected++
		} else {
			b.unprotected = append(b.unprotected, pod)
		}
	}
	copy(pods[protected:], b.unprotected)
	return protected
}

func (b *budgets) spend(pod *cluster.Pod) (overdrawn bool) {
	for _, budget := range b.matching(pod.Shape) {
		if _, counted := budget.status.DisruptedPods[pod.Name]; counted {
			continue
		}
		if budget.round != b.round {
			budget.round, budget.left = b.round, budget.status.DisruptionsAllowed
		}
		budget.left--
		overdrawn = overdrawn || budget.left < 0
	}
	return overdrawn
}

func (b *budgets) matching(shape *cluster.Shape) []*budget {
	found, known := b.byShape[shape]
	if known || len(shape.Labels) == 0 {
		return found
	}
	for _, budget := range b.inNamespace(shape.Namespace) {
		if budget.selector.Matches(labels.Set(shape.Labels)) {
			found = append(found, budget)
		}
	}
	b.byShape[shape] = found
	return found
}

// inNamespace leaves out budgets with an empty selector, which to kube-scheduler match nothing.
func (b *budgets) inNamespace(namespace string) []*budget {
	found, known := b.byNamespace[namespace]
	if known {
		return found
	}
	for object := range b.table.InNamespace(namespace) {
		if selector, err := metav1.LabelSelectorAsSelector(object.Spec.Selector); err == nil && !selector.Empty() {
			found = append(found, &budget{status: &object.Status, selector: selector})
		}
	}
	b.byNamespace[namespace] = found
	return found
}
