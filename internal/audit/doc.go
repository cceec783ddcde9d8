// Package audit replays a cell's history and says which promises it broke.
//
// It is a second opinion, so it shares no code with the engine. It accuses a
// scheduler only of what no correct one could have done: see docs/audit.md.
//
// loadgen fences fakeapi off, and reads its journal and stored objects straight from etcd.
// From 30 s into a storm, it keeps moving the journal to a file under TMPDIR, so that etcd
// does not grow with it. On an existing API server, watches stand in for the journal and a
// last list for the stored objects, with versions numbered anew.
//
// # Findings
//
//   - gap in the history, repeated version: versions do not count up by one.
//   - history does not end at the head: the journal and the last committed version disagree.
//   - impossible change: an update or deletion of something that does not exist.
//   - created twice: a creation of something that exists, or of a pod that was deleted.
//   - stored state differs: etcd's objects are not, byte for byte, what the history leaves.
//   - lost pod: an offered pod was never created, in a cell that ran to its end.
//   - offered twice: the figures count one pod more than once.
//   - unknown pod: a pod was not offered, placed beforehand, or made by a step or a Deployment
//     of the profile.
//   - watch differs: the watch behind the figures missed a binding made while it ran, or saw
//     one that the history lacks.
//   - bound twice: a pod's node changed or was cleared.
//   - missing node: the node did not exist.
//   - gated pod: the pod still had a scheduling gate.
//   - cordoned node, untolerated taint: a cordon, or a NoSchedule or NoExecute taint, that the
//     pod does not tolerate.
//   - unmatched node selector, unmatched node affinity: nodeSelector or the required node
//     affinity does not hold.
//   - over capacity: too little CPU, memory, pod slots, ephemeral storage, huge pages or an
//     extended resource.
//   - host port conflict: two pods on a node hold one port, on one address or on all.
//   - disk conflict: two pods on a node name one GCE, EBS, iSCSI or RBD disk that they may not
//     share.
//   - claim in use: two pods use one ReadWriteOncePod claim.
//   - over attach limit: a node has more volumes of a CSI driver than its CSINode allows.
//   - unbound claim: a claim was missing, being deleted, or not yet bound to a volume that
//     exists.
//   - volume bound twice: a claim was given a volume that another claim held.
//   - unmatched volume affinity, unmatched volume zone: the node does not meet a volume's node
//     affinity, or its zone and region labels.
//   - missing topology label: the node lacks the key of a hard spread constraint or a required
//     pod affinity term.
//   - broken topology spread: no order of decisions stays within maxSkew, given minDomains,
//     both node policies and matchLabelKeys.
//   - unmatched pod affinity: no pod that matches all required terms can have been in the
//     domain, and the pod was not the first of its kind.
//   - broken pod anti-affinity: two pods share a domain at one time, and a required term of
//     either selects the other.
//   - preemption without a preemptor: a pod was deleted with the reason PreemptionByScheduler,
//     though no pod that may preempt was pending with a higher priority.
//
// A request includes init containers, sidecars, pod-level requests and overhead. A pod frees
// its room when it is deleted, succeeds or fails. A binding counts once, for the first rule
// that it breaks. Affinity terms honour namespaces and namespaceSelector. The audit also
// counts the preempted pods.
//
// A filter plugin that the scheduler's configuration turns off is not enforced for that
// scheduler's pods, and neither are the resources that its NodeResourcesFit ignores.
//
// # Checked bindings
//
// A binding that fakeapi checked carries its mark in the history, and is judged in commit
// order: against the nodes, volumes and bound pods of the version before it. No earlier state
// and no pending pod excuses it. Two allowances remain: labels that change on a pod or a
// namespace, and nodes that change their domain, as below. The room of nominated pods is not
// audited.
//
// A binding without the mark, such as a lone worker's, is judged leniently, also in the same
// history. Workers that race with the check off are reported for the rules that they break
// together, where no single order of decisions allows the outcome.
//
// # Leniency
//
// Plain bindings commit after they are decided, in any order, and nodes change in between. So
// one is a violation only if nothing that the scheduler could have seen allows it.
//
//   - Any state of the node between the pod's creation and its binding will do, if that one
//     state meets all the rules. A pod may land on a node that was cordoned, shrunk or deleted
//     while it waited.
//   - Any order of decisions among pods that were pending together will do. The one decided
//     last must still have fitted beside the others, so two pods never both get the last
//     place.
//   - Only what the pod requests must be free. A pod that asks for no CPU fits a node that has
//     none left.
//   - Pods created with spec.nodeName skip the scheduler and are never accused. Their requests
//     count against the pods created after them.
//   - Any state of a claim, volume or CSINode while the pod was pending will do.
//   - A pending pod may have been assumed on any node, because a binding can fail without a
//     trace. It may then have evened out a spread or attracted a pod. One that is deleted
//     unbound stays a possibility for good.
//   - Labels that change, on a pod or a namespace, accuse only if all their versions match,
//     and excuse if any does.
//   - After a gap in the history no binding is judged, because the missing changes might
//     excuse it.
//
// # A moving cluster
//
// The bindings of steps' and Deployments' pods are judged like any other. A step's pod is
// known by its name. A Deployment's is known by the UID of its ReplicaSet, and may have the
// name of a deleted one, since the server draws it.
//
// Nodes and pods reach a scheduler on separate watches, so it may see a new pod before a
// cordon that came just earlier. Where a profile moves the cluster, a plain binding may
// therefore rest on the nodes as they were 2 s before its pod was created. With faults, a
// minute and their longest run are added, for watches that reconnect. A change is dated by the
// next pod that was created, to the second, which can only lengthen that time. Other pods, and
// checked bindings, get no such allowance.
//
// The changes to nodes cut a moving cluster's history into twelve stretches. A pod's spread is
// judged only if its node stood still for those in which the pod may have been decided.
//
// # With a deep backlog
//
// At "rate: max" thousands of pods are pending together. These hold in whatever order they
// were decided.
//
//   - Ports, disks, ReadWriteOncePod, anti-affinity: of two pods that exclude each other and
//     overlap in time, the one decided later knew of the other.
//   - Capacity, attach limits: the last decision on a node counted all the others.
//   - Spread: the last decision in a domain counted all pods there. Each pending pod can fill
//     only one gap elsewhere, so together they must have been able to raise every other domain
//     to within maxSkew. The last decision of all must fit the final counts.
//   - Pod affinity: pods that only follow each other are never in two domains at once.
//
// # Adding a rule
//
//   - For a rule that depends on the node, its pods and the pod's volumes, write a function
//     from a binding to an objection, as in ports.go, and add it to constraints in binding.go.
//   - For a rule that depends on pods on other nodes, write a rule, which judges all pods that
//     carry it once the history has ended, as in antiaffinity.go, and add it to collectRules
//     in hindsight.go.
//
// What the rule needs of a pod's spec goes in demand, and of a node in nodeState. It takes the
// time of the decision from pod.window. Give it a faulty and a clean twin, as in pod_test.go,
// and teach it to the scheduler in naive_test.go: its random histories must never be accused,
// and it must be caught in a storm when it ignores the rule. checked_test.go asks the same in
// commit order, where a single wrong binding must be found.
package audit
