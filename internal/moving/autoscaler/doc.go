// Package autoscaler adds nodes for unschedulable pods, and removes those that are under-used.
//
// # Growing
//
// Each round judges the unschedulable pods with the engine's filters, under the cell's scheduler configuration. A
// terminating pod counts as gone, and one that has preempted others as placed.
//
//  1. Pods take the room of the nodes that exist or boot, by priority and then the largest first.
//  2. For the rest, it tries one new node in each zone of each pool that is below its maximum, and adds the one
//     that takes the most pods. Ties go to the smaller node, then to the zone with fewer nodes. This repeats while
//     any would take a pod.
//  3. It drops each new node whose pods fit into the room that the others have left.
//
// The packing is a heuristic: exact for like pods on like nodes, and not always the best for a mix. The scheduler
// is not bound by it, and if it packs worse, a later round adds what is still missing. Failed and cordoned nodes
// count toward the maximum. min only limits consolidation: a pool that a step takes below it grows again only for
// unschedulable pods.
//
// The cell goes on until no node boots and the scheduler has retried the pods.
//
// A round that is under way delays the join of a node that has booted.
//
// The result counts, for each workload and cause, the pods that waited at the end and the most that did at once.
// It names the pool that came nearest, and what the filters said about it. The causes run from near to far. A pool
// without autoscale is named only if every pool with it is the wrong one.
//
// A pod that passes the filters on a node that exists gets no new one. If the scheduler leaves it for 15 seconds
// in which nothing changes, as one with plugins of its own may, it counts under otherRule.
//
// # Consolidation
//
// From the first measured arrival on, and while no node boots, a round takes the under-used nodes, the emptiest
// first. It picks up to 10, or a tenth of the cluster, whose pods fit elsewhere together, each on the node that
// scores best. The time for which a node must be under-used counts from the last growth, if that is later. These
// are the causes for which one stays:
//
//   - atMinimum: Its pool has no more ready, uncordoned nodes than min.
//   - noOwner: It has a pod that nothing would replace. Only those of deployments are replaced, not the storm's or
//     placed ones.
//   - drainFailed: Its drain was given up, and it has been neither empty nor well used since.
//   - budget: A disruption budget allows no eviction of one of its pods.
//   - noRoom: Its pods do not all fit elsewhere while it is cordoned, or their Deployment has pods that wait.
//
// The nodes are cordoned, and drained from the next round on. One is removed only when every evicted pod has a
// successor on another node. If a waiting pod needs it before that, or the time runs out, it is uncordoned. So the
// pods of a removed node never cause a growth. Later arrivals can: set after above the load's lulls.
//
// The cell goes on until no under-used node is yet to be judged. Pods that go on ending hold it for at most 15
// seconds and two rounds after the autoscaler's last work. With consolidation or unschedulable pods, each round
// after a change loads all pods, on the coordinator's CPU: on a large cluster, raise every.
//
// # Differences from cluster-autoscaler
//
//   - Times default to seconds. cluster-autoscaler scans every 10 seconds, and waits 10 minutes before it removes
//     a node.
//   - A pool spans its zones, and the autoscaler chooses the zone. There the cloud chooses within a group, so
//     zonal pods need a group for each zone.
//   - One round can grow several pools. There an expander chooses a group for each scan.
//   - A boot always succeeds, and takes the same time. Real boots vary and fail, and a group then backs off.
//   - Use is the largest share of any resource, without perNode pods. There it is CPU and memory, or GPUs, and
//     DaemonSets count by default.
//   - A node is removed after its pods' successors are bound, and not as soon as its pods are evicted.
//   - There are no annotations such as safe-to-evict or scale-down-disabled, and no exemptions for low priority,
//     local storage or kube-system.
//   - As there, nodes are never replaced by cheaper ones, which Karpenter does.
package autoscaler
