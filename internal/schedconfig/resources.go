package schedconfig

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/internal/schedrules"
)

func (r *resolver) checkIgnored(at string, args configv1.NodeResourcesFitArgs) {
	const onlyExtended = "only extended resources can be ignored"
	for i, name := range args.IgnoredResources {
		if at := fmt.Sprintf("%signoredResources[%d]", at, i); r.checkName(at, name, "example.com/gpu") {
			r.warnIf(!ignorable(name), at, onlyExtended)
		}
	}
	for i, group := range args.IgnoredResourceGroups {
		if at := fmt.Sprintf("%signoredResourceGroups[%d]", at, i); strings.Contains(group, "/") {
			r.refuse(at, fmt.Sprintf("is %q; keep only what comes before the slash", group))
		} else if r.checkName(at, group, "example.com") {
			r.warnIf(!ignorable(group+"/"), at, onlyExtended)
		}
	}
}

func (r *resolver) checkStrategy(at string, strategy *configv1.ScoringStrategy) {
	oneOf(r, at+"type", strategy.Type, configv1.LeastAllocated, configv1.MostAllocated, configv1.RequestedToCapacityRatio)
	r.Packs = r.Packs || strategy.Type != configv1.LeastAllocated
	for i, resource := range strategy.Resources {
		at := fmt.Sprintf("%sresources[%d]", at, i)
		r.within(at+".weight", resource.Weight, 1, 100)
		r.warnIfUnscored(at, resource.Name)
	}

	at += "requestedToCapacityRatio"
	byShape, ratio := strategy.Type == configv1.RequestedToCapacityRatio, strategy.RequestedToCapacityRatio
	r.warnIf(ratio != nil && !byShape, at, "the type is not RequestedToCapacityRatio")
	if ratio != nil || byShape {
		r.checkShape(at+".shape", ptr.Deref(ratio, configv1.RequestedToCapacityRatioParam{}).Shape)
	}
}

func (r *resolver) checkShape(at string, points []configv1.UtilizationShapePoint) {
	if len(points) == 0 {
		r.refuse(at, "is missing; give points such as [{utilization: 0, score: 0}, {utilization: 100, score: 10}]")
	}
	for i, point := range points {
		at := fmt.Sprintf("%s[%d].", at, i)
		r.within(at+"utilization", int64(point.Utilization), 0, 100)
		r.within(at+"score", int64(point.Score), 0, schedrules.MaxShapeScore)
		if i > 0 && point.Utilization <= points[i-1].Utilization {
			r.refuse(at+"utilization", fmt.Sprintf("is %d after %d; put the points in rising order", point.Utilization, points[i-1].Utilization))
		}
	}
}

func (r *resolver) checkBalanced(at string, resources []configv1.ResourceSpec) {
	for i, resource := range resources {
		at := fmt.Sprintf("%s[%d]", at, i)
		if resource.Weight != 1 {
			r.refuse(at+".weight", fmt.Sprintf("is %d, but balance knows no weights; use 1", resource.Weight))
		}
		if slices.ContainsFunc(resources[:i], func(other configv1.ResourceSpec) bool { return other.Name == resource.Name }) {
			r.refuse(at+".name", resource.Name+" is listed twice; remove one")
		}
		r.warnIfUnscored(at, resource.Name)
	}
}

// warnIfUnscored catches names such as CPU, gpu and pods, which kube-scheduler accepts and passes over.
func (r *resolver) warnIfUnscored(at, name string) {
	standard := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	scored := slices.Contains(standard, corev1.ResourceName(name)) || strings.Contains(name, "/") || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
	r.warnIf(!scored, at, fmt.Sprintf("no pod can request %q; use cpu, memory, ephemeral-storage, huge pages or an extended resource", name))
}
