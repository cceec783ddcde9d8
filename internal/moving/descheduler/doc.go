// Package descheduler follows the skew of topology spread constraints, and evicts pods to repair it.
//
// # Skew
//
// A constraint's skew is the pods in its fullest domain less those in its emptiest. Pods and domains count as for
// a scheduler: with matchLabelKeys, minDomains and the node policies, and without terminating pods. So by default
// a zone whose nodes have failed is still a domain, and one without nodes is not. The scheduler's default
// constraints are left out.
//
// Any profile with steps, an autoscaler or a descheduler reports the skew of each constraint of its pods: over
// time, at its peak and at the end, and how long it was above maxSkew. For a workload with variants, it is the
// worst one's. The skew is sampled up to ten times a second, and less often where that would take over 5% of a
// core, so a shorter peak can be missed.
//
// # Repair
//
// A round takes each constraint above its maxSkew, soft or hard, and moves pods on a copy of the cluster until it
// is met. Each comes from the fullest domain that can give one, and there from the node with the most. A pod is
// evicted only if:
//
//   - it belongs to one of the deployments, all of whose pods have a node, and its own node is ready and not
//     cordoned;
//   - every node that scores best for its successor is in an emptier domain, by the engine's filters and scores of
//     all nodes, under the cell's scheduler configuration;
//   - the move takes no other constraint that counts it above its maxSkew, or further above;
//   - the move, alone or with those after it, lowers the skew.
//
// Where successors go to the emptiest domain, that is the fewest evictions. Where scores outweigh a soft
// constraint, or the emptier domains are full, the skew stays and nothing is evicted.
//
// A budget's refusal ends that constraint's round, and is counted. If three rounds of evictions in a row leave a
// spread no more level, as under a scheduler that scores otherwise, it is left alone until something else changes
// it. The cell goes on until a round finds nothing to do.
//
// # Differences from the Kubernetes descheduler
//
//   - It repairs topology spread only. There, RemovePodsViolatingTopologySpreadConstraint is one of many plugins.
//   - It repairs soft constraints too, which that does only if configured to.
//   - It asks the scheduler's filters and scores where the successor will go. That checks at most that the pod
//     fits another node, so it may come back and be evicted again.
//   - It waits for a Deployment's successors, where that runs on its interval.
//   - It has one limit for a round, and none for a node, a namespace or a run.
//   - It has no exemptions by priority, annotation or local storage.
package descheduler
