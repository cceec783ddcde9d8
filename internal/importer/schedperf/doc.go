// Package schedperf imports workloads of scheduler_perf, the benchmark in Kubernetes' own repository.
//
// # What ops and settings become
//
//   - createNodes: Pools. After the first pods, a join step, or create if the nodes are named.
//   - createNamespaces: Namespaces under objects, with the labels of namespaceTemplatePath.
//   - createPods: With collectMetrics, a workload; several run in load.order: listed. Otherwise a createPods step,
//     which skipWaitToCompletion gives until: created.
//   - createPodSets: The same, in each of its namespaces.
//   - createAny: An entry of objects, or a create step if earlier pods must not see it. Nodes and pods are taken
//     as above.
//   - deletePods: A deletePods step, in the background with skipWaitToCompletion.
//   - churn: A cycle step. Its first round comes after one interval.
//   - barrier, sleep: The steps of those names.
//   - startCollectingMetrics, stopCollectingMetrics: The pods created between them, in their namespaces and with
//     their labels, are measured. They get expect: wait if no op awaits their binding.
//
// The settings become:
//
//   - labelNodePrepareStrategy: zones, or for another label a pool for each value.
//   - uniqueNodeLabelStrategy: A label with {index}.
//   - nodeAllocatableStrategy: resources and volumeLimits. migratedPlugins and attachable-volumes-* are left out.
//   - persistentVolumeTemplatePath, persistentVolumeClaimTemplatePath: A volume and a claim for each pod, under
//     objects.
//   - steadyState, steadyStateParam: load.churn, with the count as backlog: each pod is replaced as it binds. The
//     storm has 1,000 pods for each second of duration.
//   - schedulerConfigPath: scheduler.configs, with the client limit lifted and leader election off.
//   - threshold: A note, since it holds for upstream's machines.
//   - featureGates: A note. Schedulers run with their default gates.
//   - A parameter that no op uses: A note.
//   - labels, metricsCollectorConfig, the threshold's metric selectors: Nothing.
//
// # Upstream's defaults
//
//   - Field names match in any case. An unknown one is refused.
//   - An op without a namespace uses namespace-N, where N counts the ops from 0, and each set of createPodSets as
//     one.
//   - The default node has 4 CPU, 32Gi, 110 pods and no zone. The default pod asks for 100m and 500Mi.
//   - A node of createNodes has its name as its hostname label, whatever its template says.
//   - There is no priority admission. So spec.priority gets a PriorityClass of that value, and priorityClassName
//     and upstream's own classes are left out.
//   - The scheduler writes events, so the profile has scheduler.events: true. Its client may send 5,000 requests a
//     second, and here has no limit.
//   - Paths start from the configuration's folder, or failing that from the one above it.
//
// # Templates
//
// Templates see .Index, .Count and the op's templateParams, in which $name or $name|default is a parameter. Beside
// Go's own functions they have div, mod, Mod, Int, JSON, and Add, Subtract, Multiply and Divide with the endings
// Int and Float.
//
// The import renders every object, and takes the first form that gives exactly those, apart from pods' names:
//
//  1. One template or pool, with {index} where the objects differ.
//  2. One for each kind of object, up to 200 for an op. Pods keep their order if it changes kind fewer than 50
//     times, or never returns to a kind. Otherwise a note says how they are ordered.
//
// # What is refused, and why
//
//   - Other opcodes, such as updateAny, createPodGroups and those of dynamic resource allocation: A profile has no
//     such step.
//   - signatureBatchSize: It steers the batching of schedulers after Kubernetes 1.34.
//   - Other kinds than nodes, pods and objects, and whatever a template may not have: The run would not measure
//     them.
//   - Collecting metrics for pods that wait already: A pod is measured from its arrival.
//   - An op between two measured ones, or while measured pods wait, other than barrier and createNamespaces: A
//     cell has one storm, which does not pause.
//   - A labelSelector that picks only some of an op's pods, where templates or namespaces cannot tell them apart:
//     Steps choose by those.
//   - steadyState for pods that differ or are not the only measured ones: Churn replaces the storm's pods with
//     their like.
//   - A feature gate that is unknown, or that changes where pods may go and is not as in Kubernetes 1.34: The work
//     would differ.
//   - The template actions range, template and block: They need not end.
//
// # Where a run differs from upstream
//
//   - Churn and background deletions keep to the clock, so a faster scheduler meets fewer of them.
//     moving.happenings in report show -o json counts their pods.
//   - A deleted pod goes at once, unless it has a finalizer. Upstream has no kubelet, so there a bound pod with a
//     grace period stays and keeps its room.
//   - Volumes and claims exist before the storm. Upstream creates each just before its pod.
//   - Since it added signatureBatchSize, upstream gives each pod from a template a signature label of its own.
//     Imported pods have none.
package schedperf
