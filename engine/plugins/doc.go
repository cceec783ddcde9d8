// Package plugins holds the built-in plugins, which follow kube-scheduler 1.34.
// [Default] is all of them, and [Named] is one with arguments of your choice.
//
// # What they count
//
//   - Requests include init containers, sidecars, overhead, pod-level requests and extended
//     resources. Limits do not count. NodeResourcesFit scores a container without requests as
//     100m and 200Mi.
//   - Default spreading. A pod without constraints of its own is spread, softly, among the
//     pods of its Services and its ReplicaSet, StatefulSet or ReplicationController: maxSkew 3
//     over hosts and 5 over zones.
//   - A WaitForFirstConsumer claim gets the smallest free volume that suits it, or else is
//     marked for provisioning on the chosen node. The pod is bound once its claims are.
//   - Cost. Ports, images and pods per topology domain are counted as the cluster changes, so
//     judging a node does not walk its pods. A plugin with nothing to do for a pod skips it.
//
// # Preemption
//
// When no node fits, DefaultPreemption tries the nodes where evicting pods could help. From a
// random start it seeks candidates on 10% of them, but at least 100.
//
//  1. On each it removes all pods of lower priority, and puts back as many as leave room:
//     first those that a disruption budget protects, then by priority and age. Budgets never
//     forbid a preemption.
//  2. It takes the node with the fewest budget violations, then the lowest top priority among
//     the victims, the lowest sum of priorities, the fewest victims, and the latest start of
//     the top victim.
//  3. The victims are deleted, and the pod is nominated for the node. Pods of equal or lower
//     priority leave that room alone, and the pod tries that node first.
package plugins
