package engine_test

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// naiveNode judges pods from the API objects alone, with Kubernetes' own matchers.
type naiveNode struct {
	*corev1.Node
	pods []*corev1.Pod
}

// usage returns, in thousandths, what the node's pods and one more request, and what the node has.
func (n naiveNode) usage(pod *corev1.Pod, name corev1.ResourceName, assumed corev1.ResourceList) (used, allocatable int64) {
	for _, p := range append(slices.Clip(n.pods), pod) {
		request := resourcehelper.PodRequests(p, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: assumed})[name]
		used += request.MilliValue()
	}
	return used, new(n.Status.Allocatable[name]).MilliValue()
}

func untolerated(pod *corev1.Pod, taints []corev1.Taint, effects ...corev1.TaintEffect) (count int64) {
	for _, taint := range taints {
		if slices.Contains(effects, taint.Effect) && !corehelper.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false) {
			count++
		}
	}
	return count
}

// reasons is empty if the pod fits.
func (n naiveNode) reasons(pod *corev1.Pod) (reasons []string) {
	cordon := fixture.Taints(corev1.TaintNodeUnschedulable + ":NoSchedule")
	if n.Spec.Unschedulable && untolerated(pod, cordon, corev1.TaintEffectNoSchedule) > 0 {
		return []string{"node(s) were unschedulable"}
	}
	if untolerated(pod, n.Spec.Taints, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute) > 0 {
		return []string{"node(s) had untolerated taint(s)"}
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(n.Node); !matches {
		return []string{"node(s) didn't match Pod's node affinity/selector"}
	}
	if int64(len(n.pods)) >= n.Status.Allocatable.Pods().Value() {
		reasons = append(reasons, "Too many pods")
	}
	for name, request := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if used, allocatable := n.usage(pod, name, nil); !request.IsZero() && used > allocatable {
			reasons = append(reasons, "Insufficient "+string(name))
		}
	}
	return reasons
}

func (n naiveNode) resourceScore(pod *corev1.Pod) int64 {
	var free, counted int64
	var shares []float64
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if used, allocatable := n.usage(pod, name, fixture.Resources("cpu=100m memory=200Mi")); allocatable > 0 {
			free, counted = free+max(0, allocatable-used)*100/allocatable, counted+1
			used, _ = n.usage(pod, name, nil)
			shares = append(shares, min(1, float64(used)/float64(allocatable)))
		}
	}
	switch score := free / counted; {
	case requests.Cpu().IsZero() && requests.Memory().IsZero():
		return score
	case len(shares) < 2:
		return score + 100
	default:
		return score + int64((1-math.Abs(shares[0]-shares[1])/2)*100)
	}
}

// naiveTotals scores feasible nodes, by name.
func naiveTotals(pod *corev1.Pod, nodes []naiveNode) map[string]int64 {
	preferred, _ := nodeaffinity.NewPreferredSchedulingTerms(pod.Spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	taints, preferences, totals := map[string]int64{"": 1}, map[string]int64{"": 1}, map[string]int64{}
	for _, n := range nodes {
		taints[n.Name], preferences[n.Name] = untolerated(pod, n.Spec.Taints, corev1.TaintEffectPreferNoSchedule), preferred.Score(n.Node)
	}
	mostTaints, mostPreferred := slices.Max(slices.Collect(maps.Values(taints))), slices.Max(slices.Collect(maps.Values(preferences)))
	for _, n := range nodes {
		totals[n.Name] = 3*(100-100*taints[n.Name]/mostTaints) + 2*(100*preferences[n.Name]/mostPreferred) + n.resourceScore(pod)
	}
	return totals
}
