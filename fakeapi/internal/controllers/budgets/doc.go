// Package budgets keeps the status of disruption budgets.
//
// A budget's status follows its pods. One is healthy if it is ready and not terminating. An
// eviction spends a disruption and lists its pod in disruptedPods. That pod counts as
// unhealthy until it is terminating or gone, or for 2 minutes, so no later status gives the
// disruption back.
//
// The expected pods depend on the budget:
//
//   - With minAvailable as a number: the pods that it selects.
//   - With minAvailable as a percentage, or maxUnavailable: the replicas of those pods'
//     Deployments, other ReplicaSets, StatefulSets and ReplicationControllers, found by name.
//
// In the second case, as in Kubernetes, a pod without an owner adds nothing, and a budget that
// expects no pods or misses an owner allows no disruption. An inert owner counts with its pods
// instead of its replicas. Nothing replaces those, so the expected number does not fall when
// one is deleted.
package budgets
