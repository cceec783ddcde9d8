// Package kubelets plays the kubelet of every node, as one controller.
//
// It follows pods and nodes in commit order, and admits each pod as it arrives
// on its node. Whatever changed or fell due then takes one step: a write that
// is worked out from the stored object, so a lost write is simply made again.
//
// # The life of a pod
//
// A pod goes through these stages:
//
//   - Pending, until the pod is bound to a node that exists and is Ready.
//   - ContainerCreating, for its pulls, then its start time. The write has startTime, hostIP,
//     conditions and waiting containers. Left out if it takes no time.
//   - Running, for its lifetime, or for ever. The write has podIP, Ready and running
//     containers. Init containers have completed.
//   - Succeeded or Failed, until someone deletes it. Its room is free. The write has exit code
//     0 or 1.
//
// Each stage is one write. A watch always shows Running before the end of a lifetime, even one
// of 0s.
//
// restartPolicy has no effect. A lifetime is the whole life of the pod, whatever restarts it
// would have had, so a pod with Always ends too and restartCount stays 0. Its ReplicaSet then
// replaces it.
//
// A deleted pod keeps its room for its stop time or its grace period, whichever is shorter,
// and is then removed. One that was not yet Running is removed at once, and never runs. If a
// finalizer holds the pod, it stays as Succeeded, or as Failed if it had not started or had a
// lifetime left.
//
// docs/fakeapi.md lists the annotations that set these times. Each figure is at most 8760h. A
// pod's draws depend only on the seed, its namespace and its name. "kubectl annotate" changes
// a running pod's lifetime, which still counts from its start.
//
// An annotation that cannot be read is ignored, with a Warning event InvalidAnnotation.
//
// # Admission
//
// A pod that does not fit becomes Failed, with a Warning event and the first reason that
// applies:
//
//   - OutOfpods, OutOfcpu, OutOfmemory, OutOfephemeral-storage, OutOfRESOURCE: its request
//     exceeds what is allocatable and not yet held.
//   - NodeAffinity: the node does not match its selector or required node affinity.
//   - NodePorts: another pod holds one of its host ports.
//   - TaintToleration: it does not tolerate a NoExecute taint.
//
// Its message is worded as a kubelet's:
//
//	Pod was rejected: Node didn't have enough resource: cpu, requested: 1000, used: 1600, capacity: 2000
//
// Cordons, NoSchedule taints, rules about other pods and extended resources that the node does
// not list are not checked. A node that lists no pods admits none.
//
// Each pod is judged against its node and its neighbours as they were when its binding was
// committed. A pod holds its room until its end or removal is committed, and no scheduler can
// know of that sooner. A scheduler's pod is therefore rejected only if the scheduler erred, or
// if a node changed or another client placed a pod while the binding was on its way.
//
// # Images
//
// A pod waits for the images of its containers and init containers that its node's
// status.images does not list. Names match as in ImageLocality: literally, after adding
// :latest to one without a tag.
//
// A node pulls one image at a time, and its pods share a pull. A pull takes size ÷ pullRate.
// The size is that of the first node seen to list the image, or else imageSize. The node then
// lists the image, so ImageLocality favours it for later pods once the size times the share of
// nodes that hold it passes 23Mi. With the defaults, a pull takes 1 s.
//
// # Nodes
//
//   - The kubelet of a node without a Ready condition adds one that is True.
//   - The kubelet of a node whose Ready is not True, or that is missing, admits, starts and
//     ends nothing. Running pods lose Ready, and pulls are dropped. Deleted pods are still
//     removed.
//   - The kubelet of a node that appears or recovers admits the waiting pods in the order of
//     their binding.
//
// Pod addresses come from 10.0.0.0/8, and no two live pods share one. hostIP is the node's
// InternalIP, or else an address in 100.64.0.0/10 made from its name, which another node may
// share.
//
// # After a restart
//
// The kubelets rebuild their state from the stored pods and nodes. Admitted pods keep their
// room and addresses. Lifetimes and stop times go on, to within a second; pulls and start
// times begin again. Pods that were not yet admitted are judged against the present nodes, in
// the order of their last change.
//
// # Not modelled
//
//   - Probes, readiness gates, activeDeadlineSeconds, volume mounts and resizing in place
//   - imagePullPolicy, failed pulls and image garbage collection. A node lists all its images,
//     where a real one lists 50
//   - Eviction under node pressure, and critical pods that displace others at admission
//   - Heartbeats, node leases, logs, exec, and Normal events such as Pulled and Started
package kubelets
