// Package checker passes a binding through the engine's filters again, at the
// one point where all writes are in order.
//
// It has no goroutine and follows nothing. Its view of the cluster is built by the
// first batch that needs it, and each later batch brings it up to date. The
// store's write lock guards it all.
//
// A refusal has one of these causes, for what the binding fails:
//
//   - resources, ports, taints, cordon, node-affinity, spread: NodeResourcesFit, NodePorts,
//     TaintToleration, NodeUnschedulable, NodeAffinity, PodTopologySpread.
//   - volumes: VolumeRestrictions, NodeVolumeLimits, VolumeBinding or VolumeZone.
//   - pod-affinity, anti-affinity: InterPodAffinity: the pod's own terms, or another pod's
//     anti-affinity.
//   - nominated: only with the pods of equal or higher priority that are nominated for the
//     node.
//   - missing-node: because the node does not exist.
//   - already-bound, pod-changed: checked or not: the pod has a node; or it is terminating,
//     gated or fails a precondition.
//
// A nominee counts if it has the pod's scheduler name or one of the check's profiles, of which
// there are at most 64. Two nominees of equal priority on one node do not count against each
// other, or neither could ever be bound. A pod that passed gets the annotation
// podstorm.io/checked with the worker's name, which the audit reads. Any other binding removes
// that annotation.
//
// A lone worker is not checked. The server skips the check while it knows that nobody else has
// bound a pod after the check's Since. The first binding by another client ends that, in the
// same order as all writes, so a second worker can join at any time. After a restart the
// server cannot know, and checks every worker whose view is older. A skipped binding is a
// plain one, which may race a change to its node.
//
// The check keeps nothing until a batch needs it. That batch decodes all nodes, volumes and
// bound pods, and other writes wait meanwhile. The same happens after etcd has refused a write
// that the check counted, or the watch cache has dropped a change that it has not read. It
// does not run custom plugins, or the node affinity and default spread constraints that a
// scheduler's configuration adds.
package checker
