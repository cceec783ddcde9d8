// Package schedconfig reads a KubeSchedulerConfiguration and says what of it the engine honours.
//
// All problems are reported at once, each with its line. Feature gates are those of 1.34 by
// default, and cannot be changed. A setting without effect draws a warning if it asks for
// other behaviour. Pods that name no profile are left alone. podInitialBackoffSeconds and
// podMaxBackoffSeconds are 1 and 10 by default.
//
// # Choosing plugins
//
// The default set is the built-in plugins, with PrioritySort and DefaultBinder.
//
//  1. multiPoint.disabled takes plugins out of it; "*" takes all. multiPoint.enabled adds
//     plugins at the end. One that is still in the set keeps its place.
//  2. Each extension point inherits the plugins of that set that implement it, less its own
//     disabled.
//  3. A point runs first the plugins that it both inherits and enables, in the order of
//     enabled; then those it only inherits; then those it only enables.
//
// A weight under score outranks one under multiPoint. Enabling a plugin without a weight gives
// it 1, not its default weight.
//
// These cases are refused, or draw a warning:
//
//   - Enabling an unknown plugin, one twice, or one at a point that it lacks: refused.
//   - No plugin left at queueSort or bind: refused.
//   - A built-in filter or reserve without its preFilter, score without its preScore, or
//     preBind without its reserve: refused, except as in the next case.
//   - NodeAffinity, NodeVolumeLimits or VolumeZone without preFilter; NodeAffinity,
//     NodeResourcesFit, NodeResourcesBalancedAllocation or VolumeBinding without preScore:
//     warning. The step runs all the same.
//   - Disabling an unknown plugin, or one at a point that it lacks: warning.
//   - A weight where nothing is scored: warning.
//   - Arguments for a plugin that is unknown, is off or takes none: warning.
//
// # Plugin arguments
//
// A default is in parentheses.
//
//   - NodeResourcesFit scoringStrategy.type (LeastAllocated): also MostAllocated and
//     RequestedToCapacityRatio. Required if scoringStrategy is given.
//   - NodeResourcesFit scoringStrategy.resources (cpu, memory): each with a weight of 1 (the
//     default) to 100.
//   - NodeResourcesFit scoringStrategy.requestedToCapacityRatio.shape: points of rising
//     utilization, 0 to 100, with a score of 0 to 10.
//   - NodeResourcesFit ignoredResources, ignoredResourceGroups: extended resources, or their
//     prefixes, that the filter passes over.
//   - NodeResourcesBalancedAllocation resources (cpu, memory): weights must be 1.
//   - NodeAffinity addedAffinity: a node affinity that every pod of the profile has besides
//     its own.
//   - PodTopologySpread defaultingType (System): or List, which defaultConstraints needs.
//   - PodTopologySpread defaultConstraints: without labelSelector. matchLabelKeys has no
//     effect and draws a warning.
//   - InterPodAffinity hardPodAffinityWeight (1): 0 to 100.
//   - InterPodAffinity ignorePreferredTermsOfExistingPods (false).
//   - DefaultPreemption minCandidateNodesPercentage (10): 0 to 100.
//   - DefaultPreemption minCandidateNodesAbsolute (100): 0 or more; not 0 if the percentage
//     is.
//   - VolumeBinding bindTimeoutSeconds (600): 0 or more.
//   - VolumeBinding shape: refused, as it needs the feature gate StorageCapacityScoring.
//   - DynamicResources filterTimeout (10s): no effect; any other value draws a warning.
//
// Resources other than cpu, memory and ephemeral-storage are scored only for pods that request
// them.
//
// Podstorm is stricter than kube-scheduler about a negative weight in addedAffinity, a default
// constraint's invalid minDomains or node policy, and a backoff or bind timeout of over a
// year.
//
// # Plugins from outside
//
// A configuration can name the plugins passed in worker.Options.Plugins.
//
//   - One that some profile enables by name runs only where it is enabled. Any other joins the
//     default set of every profile, just before DefaultBinder.
//   - DefaultBinder takes every pod, so a bind plugin listed after it never runs, and draws a
//     warning.
//   - One that implements plugins.Configurable is handed its pluginConfig arguments as JSON.
//   - Its name must differ from every built-in one. To replace a built-in plugin, disable
//     that.
package schedconfig
