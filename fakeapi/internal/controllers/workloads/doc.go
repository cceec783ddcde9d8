// Package workloads keeps the pods of ReplicaSets, Deployments, DaemonSets and Jobs.
//
// # ReplicaSets
//
// A ReplicaSet replaces a pod that is deleted, terminating or finished, and releases one whose
// labels no longer match. It adopts no pods, and keeps its newest 1,000 finished ones. To
// scale down, it deletes first the pod that:
//
//  1. is unbound, or else not running, not ready, or ready for less than minReadySeconds;
//  2. has the lowest controller.kubernetes.io/pod-deletion-cost;
//  3. shares its node with the most other pods of that ReplicaSet;
//  4. is the newest.
//
// Backoff. When a pod fails without having been ready, as one that a kubelet rejects, or
// within half a second of its creation ends or is evicted by a taint, its owner creates no pod
// for 1 second. The pause doubles with each further failure, up to 5 minutes. It ends when a
// pod succeeds or the spec changes, and starts from 1 second again after a calm spell. A pod
// that cannot be created, say for a missing priority class, causes the same pauses, one
// FailedCreate event and a ReplicaFailure condition. DaemonSets and Jobs back off alike,
// without the condition.
//
// # Deployments
//
// A Deployment has a ReplicaSet for each template, labelled pod-template-hash, and adopts
// ownerless ones that its selector matches. The hashes differ from Kubernetes'.
//
// It honours RollingUpdate with maxSurge and maxUnavailable, Recreate, paused,
// minReadySeconds, progressDeadlineSeconds and revisionHistoryLimit, and keeps the Available,
// Progressing and ReplicaFailure conditions. Unlike in Kubernetes:
//
//   - Replicas added during a rollout go to the newest ReplicaSet, and those taken away are
//     first the unavailable ones, not each set's in proportion.
//   - Annotations are not copied to ReplicaSets, so "rollout history" shows no cause.
//   - No events for scaling, or for a pod that is created or deleted.
//
// # DaemonSets
//
// Each node that matches the template's node selector and affinity, and whose taints it
// tolerates, gets one pod. The scheduler binds it, by a node affinity on metadata.name. Pods
// also tolerate the node.kubernetes.io/ taints not-ready, unreachable, disk-pressure,
// memory-pressure, pid-pressure, unschedulable and, with hostNetwork, network-unavailable.
//
// A pod is deleted when it has finished, or its node no longer matches. Under a new NoSchedule
// taint it stays, and counts as misscheduled. A new template replaces maxUnavailable pods at a
// time, at least one, unless the strategy is OnDelete. maxSurge is ignored, and there are no
// revisions to undo.
//
// # Jobs
//
// A Job honours parallelism, completions, backoffLimit, suspend, activeDeadlineSeconds,
// ttlSecondsAfterFinished, managedBy. It ignores completionMode (pods get no index),
// maxFailedIndexes, podFailurePolicy, successPolicy, podReplacementPolicy, restarts of
// containers.
//
// With backoffLimitPerIndex, a Job fails after more failures than that times its completions.
// A Job gets SuccessCriteriaMet or FailureTarget, and once its pods have stopped, Complete or
// Failed. The finalizer batch.kubernetes.io/job-tracking holds each pod until it is counted. A
// pod that someone else deletes counts as failed. Any failed pod starts the backoff above,
// where Kubernetes begins at 10 seconds. Without kubelets, a pod ends only when a client sets
// its phase.
package workloads
