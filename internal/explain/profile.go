package explain

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// FromProfile is the cluster of a profile's first cell, as it stands before the storm.
func FromProfile(p *profile.Profile) (*Snapshot, error) {
	if len(p.Deployments)+len(p.Prepare) > 0 {
		return nil, errors.New("only a run can play its deployments and prepare steps: use loadgen run --hold, and give its kubeconfig to --kubeconfig")
	}
	cell, err := scenario.Build(p, p.Cells()[0])
	if err != nil {
		return nil, err
	}
	s := &Snapshot{whole: true}
	// An API server lists them by name, and the order decides ties.
	slices.SortFunc(cell.Nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	for _, node := range cell.Nodes {
		s.Add(node.DeepCopy())
	}
	objects := make([]apikinds.Object, len(cell.Objects))
	for i, object := range cell.Objects {
		objects[i] = object.DeepCopyObject().(apikinds.Object)
	}
	s.apply(objects)
	classes, byNamespace := slices.Collect(all[*schedulingv1.PriorityClass](s)), map[string][]*corev1.Pod{}
	for _, pod := range cell.Placed {
		pod = pod.DeepCopy()
		_ = apidefaults.Priority(pod, slices.Values(classes)) // Loading has reported any error.
		pod.Status.StartTime = apiext.StartedAt(pod)
		s.Add(pod)
		byNamespace[pod.Namespace] = append(byNamespace[pod.Namespace], pod)
	}
	for _, object := range objects {
		if budget, is := object.(*policyv1.PodDisruptionBudget); is {
			budget.Status.DisruptionsAllowed = int32(allowedBy(budget.Spec, byNamespace[budget.Namespace]))
		}
	}
	return s, nil
}

// allowedBy counts the disruptions that a budget allows when all pods are healthy, and their owners want no others.
func allowedBy(budget policyv1.PodDisruptionBudgetSpec, pods []*corev1.Pod) int {
	selector, err := metav1.LabelSelectorAsSelector(budget.Selector)
	if err != nil {
		return 0
	}
	var healthy, owned int
	for _, pod := range pods {
		if selector.Matches(labels.Set(pod.Labels)) {
			if healthy++; metav1.GetControllerOfNoCopy(pod) != nil {
				owned++
			}
		}
	}
	least, most := budget.MinAvailable, budget.MaxUnavailable
	desired, err := intstr.GetScaledValueFromIntOrPercent(cmp.Or(least, most), owned, true)
	// Only a plain minimum does without a number of replicas.
	if err != nil || owned == 0 && (least == nil || least.Type != intstr.Int) {
		return 0
	}
	if most != nil {
		desired = max(owned-desired, 0)
	}
	return max(healthy-desired, 0)
}
