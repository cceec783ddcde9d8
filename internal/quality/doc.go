// Package quality replays a cell's history through the engine, and says how well the pods were placed.
// See docs/results.md.
//
// # Choices
//
// Up to 1,000 measured pods are judged, one from each equal stretch of the storm. The seed and the repeat choose
// them, so every setting with as many pods judges the same ones. At its binding, a pod is filtered and scored on
// all nodes.
//
// Pods are left out if they are preemptors that took their nominated node, or if the replay finds their node
// infeasible. Two things matter in reading a score:
//
//   - Scores are normalised over all feasible nodes, while the scheduler normalised over its sample. Affinity,
//     taints and spreading are scaled to the range among the nodes scored. So a pod whose sample lacked its
//     preferred node loses the plugin's whole weight, and a slight difference can be stretched to 100 points. Even
//     the order of two sampled nodes can differ.
//   - A loss is against the cluster as the run left it, not against an ideal run. The end state shows what the
//     losses add up to.
//
// # Soft preferences
//
// A node meets a preference if it would pass it as a requirement. Each term counts once, whatever its weight. Only
// the pod's own count, and not default spreading or a profile's added affinity. A scheduler at 100% misses some
// too, where other scores outweigh them. Each kind is met by a node:
//
//   - nodeAffinity: That matches the preferred term.
//   - podAffinity, podAntiAffinity: Whose domain has a matching pod, or has none.
//   - topologySpread: That keeps a ScheduleAnyway constraint within its maxSkew.
//   - taints: Without an untolerated PreferNoSchedule taint. It counts only if another feasible node has one.
//
// # The floor at 100%
//
// The history has the order of commits, and kube-scheduler binds concurrently. Judged in that order, a perfect
// choice can look poor. So its bindings are put back in queue order where that is certain: a pod bound at its
// first attempt was decided before every younger pod of no higher priority. This looks 8,192 changes ahead, and at
// no score.
//
// In one run each of kube-scheduler at 100%, packing 1,000 pods of the bin-packing profile onto 40 nodes with
// parallelism: 1, commit order showed a loss of 5.3 points and 93.5% on a best node. Queue order showed 0 and
// 100%.
//
// Some loss can remain at 100%, so read each row beside that one. Its causes are pods that leave or nodes that
// change between a decision and its commit, retried pods, mixed priorities and several workers. A restarted
// kube-scheduler and a scheduler.commands program are judged in commit order. So is schedworker, except for a lone
// one on another API server.
//
// # The end state
//
// Its figures cover every pod, and are averaged over repeats. A node is open to a workload if its labels, taints and
// cordon admit it. Resources count the nodes that offer them and are open to some workload.
//
// A resource is stranded where it is free on a node that is open to workloads that request it, and has room for a
// pod of none of them. A workload's skew is its pods in its fullest domain less those in its emptiest open one.
//
// The resources are cpu, memory and gpu, which is any whose name ends in /gpu or /gpu-milli. In a trace, room for
// any one of its pods counts. Skew counts warm-up pods but not placed ones, and a workload's variants together.
//
// # Limits
//
// quality.caveats flags the first five of these, and so do the table, the figures and report recommend.
//
//   - Plugins and extenders that the engine lacks are left out of the scores.
//   - A scheduler.commands program may score in its own way. If it is not given the configuration,
//     kube-scheduler's defaults judge it.
//   - Over a tenth of the sample may be infeasible in the replay, as when workers race with the check off.
//   - Every sampled pod may take its nominated node, which leaves only the end state.
//   - Pods that leave during the storm, by lifetimes, churn or preemption, free room between a decision and its
//     commit. Even 100% then loses score, as much as report recommend allows by default. This is flagged once over
//     a hundredth as many leave as are measured.
//   - A claim is bound before its pod, so such a pod is compared only with the nodes that reach its volume.
//   - With --kubeconfig, the history lacks the cluster's own pods.
//   - If the replay fails, the cell has a warning and no quality. It stays valid.
package quality
