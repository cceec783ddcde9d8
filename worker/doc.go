// Package worker runs the engine against a Kubernetes API server: a real one,
// or a [github.com/podstorm/podstorm/fakeapi]. It is the command schedworker
// as a library, for those who bring plugins of their own.
//
// [Run] watches the cluster, binds pods and reports on those that do not fit,
// until its context ends:
//
//	err := worker.Run(ctx, worker.Options{REST: restConfig, Plugins: mine})
//
// Without [Options.Config] it is the default-scheduler, with kube-scheduler's
// default plugins. Beside a cluster's own scheduler, give it a profile with
// another schedulerName. Package [engine] says how to write a plugin.
//
// Several workers for one scheduler name share the pods if the server checks
// bindings, as fakeapi does, and otherwise elect a leader: see [Team].
//
// [Run] fails only at the start. After that it outlasts any trouble with the server, resuming
// its watches or listing again within about a second of the server's return, and waiting as
// long as a Retry-After says.
//
// # What it reads
//
// It lists and watches these in all namespaces, and schedules once it has every list. If it
// may not list one of them, it fails and names it. On a real cluster, give its user the roles
// system:kube-scheduler and system:volume-scheduler.
//
//   - core: nodes, pods, namespaces, services, replicationcontrollers, persistentvolumes,
//     persistentvolumeclaims.
//   - apps: replicasets, statefulsets.
//   - policy: poddisruptionbudgets.
//   - storage.k8s.io: storageclasses, csinodes, csidrivers, csistoragecapacities,
//     volumeattachments.
//
// # What it writes
//
// No write holds up the scheduling cycle. With clientConnection.qps set, conditions and events
// each get that rate for themselves, so they never delay a binding. kube-scheduler shares one
// limit between conditions and bindings.
//
// # Bindings
//
//   - They go in batches of up to 1,000, one batch at a time and in decision order, if the
//     server advertises bindingbatches under /apis/podstorm.io/v1, as fakeapi does. Otherwise
//     up to 64 plain Bindings are in flight.
//   - A refused binding (4xx other than 408 and 429) frees the pod's room. After any other
//     failure the server may have committed it, so the pod keeps its room and the binding is
//     sent again until the answer is certain.
//   - Batches are checked if the server also advertises bindingbatches/checked.
//   - If a pod has the annotation podstorm.io/stamps, its binding fills in when it was queued,
//     when its last cycle began and ended, the nodes examined and the number of attempts.
//
// # Conditions and nominations
//
// A failed attempt sets PodScheduled=False, with the reason Unschedulable or SchedulerError,
// and sets or clears status.nominatedNodeName. Only a change is written, and never to a bound
// pod. A pod has at most one write waiting: a newer failure replaces it, and a binding
// withdraws it.
//
// # Preemption
//
// Each victim in turn gets the condition DisruptionTarget, then a DELETE that names its UID,
// so a newer pod of the same name is spared. One that is already terminating is left alone.
// Pods of lower priority lose their nomination for the node. If a victim cannot be deleted,
// the worker logs why and spares the rest, and the preemptor is tried again after its backoff.
//
// # Volumes
//
// For a WaitForFirstConsumer claim, the worker sets the claimRef of the chosen volume, or else
// the claim's annotation volume.kubernetes.io/selected-node. It binds the pod as soon as its
// watch shows the claim bound, and gives up after VolumeBinding's bindTimeoutSeconds (600 by
// default). Binding the claim is the job of the cluster's volume controller and provisioner.
//
// Volumes of the in-tree EBS, GCE, Azure Disk, Cinder and Portworx plugins count against the
// limit of the CSI driver that replaced each. Their zone labels and node affinity are used as
// written, not translated to that driver's keys.
//
// # Events
//
// Events are in events.k8s.io/v1, with kube-scheduler's fields. Options.NoEvents turns them
// off.
//
// They are:
//
//   - Scheduled (Normal, action Binding): "Successfully assigned <namespace>/<pod> to <node>".
//   - FailedScheduling (Warning, action Scheduling): the failure message, cut to 1,024 bytes.
//   - Preempted (Normal, action Preempting): "Preempted by pod <uid> on node <node>".
//
// They are written like this:
//
//   - A failure that says the same of an unchanged pod joins a series. Its count is written at
//     the first repeat, every 30 minutes, and when the series ends: at the pod's next other
//     event, or after 6 quiet minutes.
//   - They go in batches of up to 1,000 if the server advertises eventbatches, and otherwise
//     16 at a time.
//   - Up to 100,000 wait to be written. The worker drops any more, those that the server
//     refuses or fails to take in six tries, and those still waiting when it stops. It logs
//     "dropped events" with the number and the cause.
//   - A pod that a Bind plugin of your own binds gets no Scheduled event.
//
// # Teams
//
// Start any number against one server. Those with the same scheduler names and the same
// leaderElection.resourceName are a team. Their Leases are in
// leaderElection.resourceNamespace, by default kube-system.
//
// On a server that checks bindings:
//
//   - Each worker renews a Lease of its own twice a second. The pods are divided by rendezvous
//     hashing of their UIDs, so a member that comes or goes moves only its own. Another
//     member's new pod is not even decoded.
//   - A worker that exits deletes its Lease, and its pods pass on at once. A silent one's
//     Lease is deleted by a peer that has seen six renewals of its own meanwhile: after about
//     3.5 s, or longer if the server is slow. So clocks need not agree, and an outage expires
//     nobody. A thawed worker joins again as the newest member.
//   - The oldest member leads. It takes over every pod that is marked Unschedulable, and it
//     alone preempts, so no two preemptors evict for the same room. It deletes a victim only
//     after a recent renewal of its Lease.
//
// The server refuses a binding that no longer passes the built-in filters. The worker waits
// until its watch shows what the refusal rests on, for at most a second plus its staleness.
// Then it frees the room, wakes the pods that the room may help, and tries again with no
// backoff, condition or event. After 16 conflicts a pod backs off.
//
// By default a worker picks the best node. For 5 s after a conflict it searches its own shard
// first, and picks at random if it must leave that. With MostAllocated or
// RequestedToCapacityRatio, where all would want one node, it does so from the start. The
// fields of [Team] change this. With the defaults, a lone worker decides as kube-scheduler
// does. In a team:
//
//   - A worker that keeps to its shard scores only those nodes, and may miss a preferred node
//     elsewhere.
//   - Priority orders each worker's queue, not the team's.
//   - Your own plugins see only their worker's pods, and the server does not check their
//     filters. Run a gang plugin on one worker.
//   - Workers whose scheduler names overlap but differ are separate teams, and race for the
//     pods that they have in common.
//
// # Leader election
//
// On a server that checks no binding, one worker leads and the others stand by with a warm
// cache. One takes over within 5 s of the leader's last renewal, or a quarter of a second
// after its exit. A leader that has not renewed for 2.5 s sends no binding until it has.
//
// The configuration decides the Lease:
//
//   - leaderElection.resourceName is set: that one.
//   - A profile is named default-scheduler: kube-scheduler, so a worker also stands by while
//     kube-scheduler leads.
//   - Otherwise: schedworker- and a hash of the scheduler names.
//   - "leaderElection.leaderElect: false", and a team size of at most 1: none. Run only one
//     worker.
//
// The role system:kube-scheduler covers only the Lease kube-scheduler. For another, also let
// the user create, get and update it, or the worker fails at the start and names it.
package worker
