// Package moving changes a cluster while its storm runs, and measures what that does to the pods.
// It uses the plain Kubernetes API, so it works with any scheduler. See docs/moving.md.
//
// # The end of a cell
//
// The cell ends when the storm's pods have their verdicts, the other steps have ended, no controller is busy, and
// each Deployment's pods are ready, unschedulable, or on a failed node to stay. Unschedulable ones get a second
// for another attempt, anew whenever one is bound.
//
// A step that cannot be carried out makes the cell invalid, with the reason: too few nodes to choose from, an
// object that is refused, or no progress for load.timeout. So does a cluster that is still changing after ten
// times that. Faults and controllers lengthen these limits by their own times. Requests are sent again while
// fakeapi restarts, and what changed meanwhile counts from when it is back.
//
// # Choosing nodes
//
// The draw depends on the seed and the repeat, so it is the same for every scheduler. It passes over nodes that
// have failed, or that another step or the autoscaler is draining. Only fail takes the latter, and only remove the
// former; remove takes failed and cordoned nodes first.
//
// # Failures and drains
//
// A failure is what Kubernetes' node lifecycle controller makes of missed heartbeats: Ready turns Unknown, and the
// node gets the taint node.kubernetes.io/unreachable with NoSchedule and NoExecute. Pods tolerate that for 300 s
// by default. toleration (5s) replaces those 300 s, and a pod with any other toleration keeps its own. For the
// time that a real cluster would take, add the difference, and the time until it notices the failure.
//
//   - Evictions have no rate limit, and a zone outage does not slow them.
//   - An evicted pod goes, where a real one stays Terminating until its node is back.
//   - Without kubelets, a budget still counts the pods on a failed node as healthy.
//
// A drain cordons the node, which also gets the taint node.kubernetes.io/unschedulable, and evicts its pods side
// by side, as kubectl does. It leaves DaemonSets' pods, mirror pods and perNode pods. It repeats a refused
// eviction every 50 ms, less often when over ten nodes drain at once. After timeout (load.timeout) it gives up,
// and the node stays cordoned. That is a result, and the cell is valid. An upgrade then begins no further node.
//
// # Losses and availability
//
//   - A pod is lost when its node fails or is removed, or else when it is evicted, preempted or deleted, but not
//     by scaling down. So the time to reschedule includes toleration. Each new pod stands for the oldest loss that
//     has none, and passes it on if it is lost before it is ready.
//   - A loss without a replacement on a working node at the cell's end counts as never in the percentiles. One is
//     recovered, and left out of them, if the node came back before the eviction, or the Deployment was scaled
//     down.
//   - A pod is available while it is ready, not terminating and on a working node. The replicas of a scale-up are
//     wanted only once they have been available, so growing is no outage. Those that find no room show in
//     pendingBy.
//
// If nothing can change after prepare, the cluster is not followed, which spares the storm a second watch.
package moving
