// Package foreign runs cells on an API server that Podstorm did not start,
// which may have real work on it. See docs/running.md.
//
// loadgen names the server on stderr before it creates anything. The scheduler gets a copy of
// that one context, in the run's private folder. The result records the server's kind and
// version, but not its address or credentials.
//
// # Isolation
//
// Each run has an ID such as podstorm-x4kq2m. All that it creates has the label
// podstorm.io/run=ID, and it changes no other object.
//
// Package isolate makes these changes:
//
//   - Nodes: the taint podstorm.io/run=ID:NoSchedule, and the label that excludes them from
//     load balancers. Real pods and traffic stay off them.
//   - Namespaces: default becomes ID-default, and so on, in affinity terms too. Budgets,
//     Services and affinities select only the run's pods.
//   - Pods: a toleration, and the scheduler name ID-default-scheduler. The cluster's scheduler
//     passes over them.
//   - Pods: a node selector, if the cluster has nodes or a controller manager. They stay off
//     real nodes.
//   - Pods: no grace period or finalizers; a service account podstorm, without its token.
//     Nothing waits for a kubelet or a controller.
//   - Scheduler: its profiles take those names, and its lease moves to the run's namespace. It
//     leaves real pods and the real leader alone.
//   - Priority and storage classes: renamed, and never the default: pods and claims name them
//     instead. Real pods and claims do not get them, nor the run's the cluster's default.
//   - Priorities: all lowered alike, until no pod that may preempt is above 0 or the cluster's
//     lowest class. They keep their order, and preempt no real pod that strays onto a
//     synthetic node.
//   - Volumes: renamed, in a class of the run, with the policy Retain. No real claim takes
//     one, and no disk is deleted.
//   - Services: headless, with only their selector. They take no address or load balancer.
//   - ReplicaSets and other owners: no replicas. No controller makes pods of them.
//
// loadgen takes the not-ready taint off each new node. A service account default in the
// namespace default tells it that a controller manager runs. It then renews a lease for each
// node every 20 s, and holds each owner in deletion with a finalizer, where the scheduler
// still reads it and its controller leaves its pods alone.
//
// # What is refused
//
// These end the run before anything is created, each with its cure.
//
//   - An unreachable server, or missing permissions. Each missing one is listed. A run reads
//     all that a scheduler does, lists DaemonSets and CronJobs, and writes nodes, namespaces,
//     pods, bindings, events, leases, service accounts, priority classes and the profile's
//     kinds.
//   - Objects of another run. One run at a time: it is still going, or needs "loadgen clean".
//   - A node with the name of a synthetic one. Rename the pool.
//   - A DaemonSet, unsuspended CronJob, pending pod, or bound pod with a controller, that
//     tolerates the taint. It or the next such pod would land on the synthetic nodes.
//     kube-proxy and most CNIs do: give them a required node affinity "podstorm.io/run
//     DoesNotExist".
//   - A real pod whose hard topology spread would count the synthetic nodes. They would be
//     empty domains, which block its next replica. Set "nodeTaintsPolicy: Honor".
//   - Priorities that cannot be lowered that far. They would not fit in 32 bits.
//   - A scheduler command without $(CONFIG). That file has its scheduler names and lease. A
//     command that ignores it, or node selectors, is not confined.
//   - The NodeAffinity filter off, or a workload with nodeName, where pods need the selector.
//     Pods could reach real nodes.
//   - Ephemeral volumes, a provisioner, CSIDriver, CSIStorageCapacity or VolumeAttachment.
//     Real storage drivers would act on them.
//   - Unbound volume claims without a controller manager, as in mixed. Nothing would bind
//     them. A claim with volumeName and the annotation pv.kubernetes.io/bind-completed is
//     bound.
//   - Several workers, where discovery lists no checked binding, as on kube-apiserver. All but
//     one would stand by.
//   - A fault other than a kill or freeze of the scheduler. The run controls only its
//     scheduler.
//   - A profile with kubelets, such as startup. Only a cell's own fakeapi runs them.
//
// # Real pods on synthetic nodes
//
// The refusals cannot foresee a workload that is created, or scaled up from zero, during a
// run. So loadgen watches the cluster's own pods from before it creates a node, and names the
// first that is bound or nominated to one. In a storm, that ends the cell as invalid: no more
// pods are sent, and the scheduler is killed. While a cell's cluster is being created, or if
// the pod is still there for the next cell, it ends the run.
//
// The run's scheduler cannot preempt that pod unless its priority is below those of the
// classes that the cluster had when the run began, and below 0. Then only the watch protects
// it, and the scheduler may be quicker.
//
// The pod never starts, and loadgen does not delete it. Once its node is removed, a controller
// manager deletes it after about a minute, and its controller, if it has one, makes another.
// Without a controller manager it stays bound to the missing node until you delete it.
//
// # Arrivals
//
// At a fixed rate, up to 1,024 requests are in flight. Beyond that pods wait in loadgen, with
// a warning, and the wait counts as latency and saturation. At rate max there are 32 clients,
// and a warning says when the scheduler kept up with them, so that they or the server set the
// rate. A 429, a 5xx or a lost answer is tried again without creating twice.
//
// # The history
//
// The history is a list of the run's objects and all nodes before the storm, and watches from
// there, which resume when the server closes them. It must lead to a last list. Kinds are
// merged by resource version, so a server that keeps pods in an etcd of their own can have a
// claim that binds in mid-storm misjudged.
//
// The cell is invalid, and the scheduler is not judged, if:
//
//   - a watch has a gap;
//   - something else deleted one of the run's pods, or deleted, tainted, cordoned or
//     relabelled one of its nodes;
//   - a real pod was bound or nominated to a synthetic node, which also stops the storm;
//   - a node joined while the pods had no selector, which also stops the storm.
//
// # Cleanup
//
// After each cell, on failure, and on Ctrl-C, SIGTERM or SIGHUP (a closed terminal), loadgen
// deletes its objects, the scheduler's events and lease, and its namespaces with whatever else
// is in them. Under nohup the run goes on. Further hangups and closed output do not stop the
// cleanup. A second Ctrl-C or "kill -9" does, and the next run refuses to start. The events
// that a controller manager writes about the nodes stay until they expire.
//
// "loadgen clean" removes the objects of every run, also of one that is still going, and
// prints their number by run and kind. --dry-run only prints. An object counts as a run's,
// here and for the refusal, if its label podstorm.io/run is an ID (podstorm- and six of
// a-z2-7) and it has the second mark:
//
//   - A node: the taint with that ID.
//   - A namespace, class or volume: a name that begins with the ID.
//   - An object in a namespace: a namespace that begins with the ID.
//   - A node's lease or CSINode: none, as it has the node's name.
package foreign
