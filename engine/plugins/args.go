package plugins

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// Args configure the built-in plugins. Whatever is unset has kube-scheduler's
// default; whatever is set must be valid in a KubeSchedulerConfiguration.
type Args struct {
	DefaultPreemption               configv1.DefaultPreemptionArgs
	InterPodAffinity                configv1.InterPodAffinityArgs
	NodeAffinity                    configv1.NodeAffinityArgs
	NodeResourcesBalancedAllocation configv1.NodeResourcesBalancedAllocationArgs
	NodeResourcesFit                configv1.NodeResourcesFitArgs
	PodTopologySpread               configv1.PodTopologySpreadArgs
	VolumeBinding                   configv1.VolumeBindingArgs

	// Volumes is nil where nothing is bound.
	Volumes VolumeWriter
}

// WithDefaults fills in what is unset.
func (a Args) WithDefaults() Args {
	setDefault(&a.DefaultPreemption.MinCandidateNodesPercentage, 10)
	setDefault(&a.DefaultPreemption.MinCandidateNodesAbsolute, 100)
	setDefault(&a.InterPodAffinity.HardPodAffinityWeight, 1)
	setDefault(&a.VolumeBinding.BindTimeoutSeconds, 600)
	a.PodTopologySpread.DefaultingType = cmp.Or(a.PodTopologySpread.DefaultingType, configv1.SystemDefaulting)
	a.NodeResourcesBalancedAllocation.Resources = defaultResources(a.NodeResourcesBalancedAllocation.Resources)

	strategy := configv1.ScoringStrategy{Type: configv1.LeastAllocated}
	if given := a.NodeResourcesFit.ScoringStrategy; given != nil {
		strategy = *given
	}
	strategy.Resources = defaultResources(strategy.Resources)
	a.NodeResourcesFit.ScoringStrategy = &strategy
	return a
}

func setDefault[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

func defaultResources(given []configv1.ResourceSpec) []configv1.ResourceSpec {
	resources := slices.Clone(given)
	if len(resources) == 0 {
		resources = []configv1.ResourceSpec{{Name: string(corev1.ResourceCPU)}, {Name: string(corev1.ResourceMemory)}}
	}
	for i := range resources {
		resources[i].Weight = cmp.Or(resources[i].Weight, 1)
	}
	return resources
}
