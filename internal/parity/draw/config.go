package draw

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

var (
	scorers = []string{"TaintToleration", "NodeAffinity", "NodeResourcesFit", "PodTopologySpread", "InterPodAffinity", "NodeResourcesBalancedAllocation", "ImageLocality"}
	filters = []string{"NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodePorts", "NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits", "VolumeZone", "PodTopologySpread", "InterPodAffinity"}
)

// config has three profiles: the default, one with other arguments, and one with other plugins too.
func (d *drawer) config() *configv1.KubeSchedulerConfiguration {
	config := &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{
		{SchedulerName: new(corev1.DefaultSchedulerName)},
		{SchedulerName: new("tuned"), PluginConfig: d.arguments()},
		{SchedulerName: new("rebuilt"), PluginConfig: d.arguments(), Plugins: d.plugins()},
	}}
	if !d.sequence {
		return config
	}
	config.Parallelism, config.PercentageOfNodesToScore = new(int32(1)), maybe[int32](d, 60, 0, 5, 45, 60)
	for i := range config.Profiles {
		profile := &config.Profiles[i]
		profile.PercentageOfNodesToScore = maybe[int32](d, 40, 0, 10, 55, 70, 100)
		// A sample of candidates for preemption starts at random.
		profile.PluginConfig = append(profile.PluginConfig, argumentsOf("DefaultPreemption", &configv1.DefaultPreemptionArgs{MinCandidateNodesPercentage: new(int32(100))}))
	}
	if d.chance(25) {
		// With nothing to score, a search ends at the first node that fits.
		config.Profiles[2].Plugins.Score = configv1.PluginSet{Disabled: plain("*")}
	}
	return config
}

func argumentsOf(plugin string, args runtime.Object) configv1.PluginConfig {
	text, err := json.Marshal(args)
	if err != nil {
		panic(err)
	}
	return configv1.PluginConfig{Name: plugin, Args: runtime.RawExtension{Raw: text}}
}

func (d *drawer) arguments() []configv1.PluginConfig {
	return append(some(d, 1, 4,
		argumentsOf("NodeResourcesBalancedAllocation", &configv1.NodeResourcesBalancedAllocationArgs{Resources: d.scoredResources(1)}),
		argumentsOf("PodTopologySpread", d.spreadArguments()),
		argumentsOf("InterPodAffinity", &configv1.InterPodAffinityArgs{HardPodAffinityWeight: maybe[int32](d, 80, 0, 7, 100), IgnorePreferredTermsOfExistingPods: d.chance(40)}),
		argumentsOf("NodeAffinity", &configv1.NodeAffinityArgs{AddedAffinity: d.addedAffinity()}),
	), argumentsOf("NodeResourcesFit", d.fitArguments()))
}

func (d *drawer) addedAffinity() *corev1.NodeAffinity {
	added := d.nodeAffinity()
	if added.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		// A narrow rule would hide every later filter for a whole profile.
		added.RequiredDuringSchedulingIgnoredDuringExecution = selectNodes(requirement("generation", "NotIn", pick(d, "1", "2")))
	}
	return added
}

func (d *drawer) scoredResources(heaviest int) (resources []configv1.ResourceSpec) {
	for _, name := range slices.Concat(some(d, 1, 2, corev1.ResourceCPU, corev1.ResourceMemory), some(d, 0, 3, gpu, fpga, hugePages, corev1.ResourceEphemeralStorage)) {
		resources = append(resources, configv1.ResourceSpec{Name: string(name), Weight: int64(d.between(0, heaviest))})
	}
	return resources
}

func (d *drawer) fitArguments() *configv1.NodeResourcesFitArgs {
	strategy := &configv1.ScoringStrategy{Type: pick(d, configv1.LeastAllocated, configv1.MostAllocated, configv1.RequestedToCapacityRatio)}
	if d.chance(75) {
		strategy.Resources = d.scoredResources(7)
	}
	if strategy.Type == configv1.RequestedToCapacityRatio {
		strategy.RequestedToCapacityRatio = &configv1.RequestedToCapacityRatioParam{}
		for _, utilization := range slices.Sorted(slices.Values(some[int32](d, 1, 4, 0, 15, 33, 50, 80, 100))) {
			strategy.RequestedToCapacityRatio.Shape = append(strategy.RequestedToCapacityRatio.Shape, configv1.UtilizationShapePoint{Utilization: utilization, Score: d.Int32N(11)})
		}
	}
	args := &configv1.NodeResourcesFitArgs{ScoringStrategy: strategy}
	if d.chance(25) {
		args.IgnoredResources = some(d, 1, 2, string(gpu), string(hugePages), string(corev1.ResourceCPU))
	}
	if d.chance(25) {
		args.IgnoredResourceGroups = []string{"vendor.example"}
	}
	return args
}

func (d *drawer) spreadArguments() *configv1.PodTopologySpreadArgs {
	args := &configv1.PodTopologySpreadArgs{DefaultingType: configv1.ListDefaulting}
	for _, key := range some(d, 0, 2, topologyKeys...) {
		args.DefaultConstraints = append(args.DefaultConstraints, d.spreadConstraint(key))
	}
	return args
}

func (d *drawer) plugins() *configv1.Plugins {
	var p configv1.Plugins
	order := some(d, len(scorers), len(scorers), scorers...)
	p.MultiPoint.Enabled = d.weighted(order[:d.between(0, 3)]...)
	if d.chance(50) {
		p.MultiPoint.Disabled = plain(pick(d, order[6], order[6], "NodePorts", "VolumeZone", "NodeUnschedulable", "DefaultPreemption"))
	}
	switch d.IntN(4) {
	case 0:
		p.Score = configv1.PluginSet{Disabled: plain("*"), Enabled: d.weighted(order[1:d.between(2, 6)]...)}
	case 1, 2:
		p.Score = configv1.PluginSet{Disabled: plain(order[5]), Enabled: d.weighted(order[2:d.between(2, 4)]...)}
	}
	// A filter cannot run without its PreFilter.
	usable := slices.DeleteFunc(slices.Clone(filters), func(name string) bool { return slices.Contains(p.MultiPoint.Disabled, configv1.Plugin{Name: name}) })
	switch d.IntN(3) {
	case 0:
		p.Filter.Disabled = plain(some(d, 1, 2, usable...)...)
	case 1:
		p.Filter.Enabled = plain(some(d, 1, 4, usable...)...)
	}
	if d.chance(12) {
		p.PostFilter.Disabled = plain(pick(d, "DefaultPreemption", "*"))
	}
	return &p
}

func plain(names ...string) (plugins []configv1.Plugin) {
	for _, name := range names {
		plugins = append(plugins, configv1.Plugin{Name: name})
	}
	return plugins
}

func (d *drawer) weighted(names ...string) []configv1.Plugin {
	plugins := plain(names...)
	for i := range plugins {
		plugins[i].Weight = maybe[int32](d, 85, 0, 1, 4, 9)
	}
	return plugins
}
