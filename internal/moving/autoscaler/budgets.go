package autoscaler

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
)

// budget is a disruption budget, less what the nodes chosen so far will spend.
type budget struct {
	selector labels.Selector
	allowed  int32
}

// budgets are by namespace.
type budgets map[string][]*budget

func budgetsOf(w *whatif.World) budgets {
	all := budgets{}
	for b := range cluster.TableOf[*policyv1.PodDisruptionBudget](w.Cluster).All() {
		if selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector); err == nil {
			all[b.Namespace] = append(all[b.Namespace], &budget{selector, b.Status.DisruptionsAllowed})
		}
	}
	return all
}

// covering lists a budget once for each of the pods that it selects.
func (all budgets) covering(pods []*corev1.Pod) (spent []*budget) {
	for _, pod := range pods {
		for _, b := range all[pod.Namespace] {
			if b.selector.Matches(labels.Set(pod.Labels)) {
				spent = append(spent, b)
			}
		}
	}
	return spent
}
