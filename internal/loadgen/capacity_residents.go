package loadgen

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// mostResidents keeps a trial short, since its warm-up arrives at the trial's rate.
const mostResidents = 1000

// residents is the warm-up of a capacity trial, and so how many pods its cluster holds. Without a fullness, those are
// the pods that the profile would have offered, as far as they leave as much room again for their successors.
func residents(p *profile.Profile) int {
	if p.Sweep.Fullness != nil {
		return p.Load.Warmup
	}
	offered, written := 0, 0
	for _, rate := range p.Sweep.Rates {
		offered = max(offered, p.Load.PodsAt(rate))
	}
	for _, pool := range p.Cluster.Pools {
		written += pool.Nodes
	}
	pods := min(offered, mostResidents)
	if slices.ContainsFunc(p.Workloads, func(w profile.Workload) bool { return needsMoreThanResources(p.Templates[w.Template].Spec) }) {
		// All that is known to fit is the profile's own load on its own cluster.
		pods = min(pods, offered*min(written, slices.Min(p.Sweep.Nodes))/max(1, written)/2)
	}
	trial := *p
	for trial.Load.Churn = true; pods > p.Load.Warmup; pods /= 2 {
		if trial.Load.Warmup = 2 * pods; len(scenario.Shortfalls(&trial)) == 0 {
			return pods
		}
	}
	return p.Load.Warmup
}

// needsMoreThanResources says that a node with room may refuse the pod because of the others.
func needsMoreThanResources(spec corev1.PodSpec) bool {
	if a := spec.Affinity; a != nil && (a.PodAffinity != nil && len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0) {
		return true
	}
	hasHostPort := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 || spec.HostNetwork })
	}
	return slices.ContainsFunc(spec.Containers, hasHostPort) ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}
