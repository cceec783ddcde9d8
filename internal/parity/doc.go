// Package parity tests that the engine decides as the real kube-scheduler does.
//
// TestRecorded compares the 600 verdicts in testdata. TestLive draws two cases by default, and
// needs kube-apiserver and kube-scheduler: without them it skips, or fails if CI is set.
// -parity.keep saves each recording and uses those it finds, so comparing again needs no
// binaries. A recording holds its cluster, configuration and pods. To add one to TestRecorded,
// copy it to testdata.
//
// # What is drawn
//
// A case is a cluster, 60 pods to judge, and three profiles: the default, one with other
// plugin arguments, and one that also has other plugin sets, weights and filter order.
//
//   - Resources: the three scoring strategies, extended and ignored resources, huge pages,
//     init containers, sidecars, overhead, pod-level requests, limits without requests.
//   - Nodes: taints of each effect, cordons, selectors, node affinity and added affinity, host
//     ports, images, missing labels.
//   - Topology: spread with policies, minDomains, matchLabelKeys, system and listed defaults;
//     pod affinity both ways, with namespace selectors.
//   - Volumes: bound, waiting and broken claims, capacity, zones, attach limits, migrated EBS
//     volumes, ReadWriteOncePod, inline disks.
//   - Priority: gates, preemption with budgets and start times, terminating pods, nominated
//     pods.
//
// Seven cases in eight have 4 to 24 nodes, and explain judges each pod alone. The eighth is a
// sequence: 130 to 260 nodes, "parallelism: 1", various percentageOfNodesToScore, and pods
// that stay where they were bound. It drives engine.Scheduler, so each search must start where
// the last one stopped.
//
// Not drawn: ephemeral volumes, resource claims, resized pods, changes to nodes, and the
// queue's order and wake-ups.
//
// # What is compared
//
// The feasible nodes, each plugin's weighted score on each, the whole failure message, and
// preemption's node and victims. A sequence adds the number of nodes examined and the node
// chosen. The engine gets the pods through Podstorm's own API defaulting, so that is tested
// too.
//
// kube-scheduler leaves some things to chance:
//
//   - The choice among nodes with the top total: any of them agrees. A sequence goes on from
//     kube-scheduler's.
//   - The choice among equally good preemptions: it must be one that explain lists.
//   - The order of victims with one priority and start time, or of volumes or claims of one
//     size: not drawn.
//   - The sample of candidates for preemption: every node is a candidate.
//
// The test counts, from kube-scheduler's side, the verdicts in which each plugin rejected a
// node or scored nodes differently. TestRecorded and runs of 40 cases or more fail if a count
// is zero; -v prints them.
//
// # How it records
//
// One API server serves all cases. Each case gets a new kube-scheduler once its cluster is
// complete, so no cache lags. Pods are created one at a time, and verdicts are read from the
// log ("-v=10 --logging-format=json"). A proxy on loopback swallows evictions and status
// updates and, outside a sequence, refuses bindings, so one pod does not change the cluster
// for the next.
//
// # The remaining difference
//
// kube-scheduler keeps a node's host ports as a set. If two pods there hold one port and
// either leaves, it takes the port for free. The engine does the same while it weighs a
// preemption, but otherwise knows that the port is still held. Two pods share a port only if
// one was bound by hand or with NodePorts off.
//
// In seed 2060, a profile without NodePorts assumes a pod onto a taken port, and the refused
// binding removes it. A later pod's message then lacks that node's port conflict.
package parity
