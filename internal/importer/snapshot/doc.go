// Package snapshot makes a profile of a running cluster: its nodes become pools,
// its pods stay where they are, and their shapes become the storm.
//
// # What is kept
//
// Only these fields are copied. Environment values, commands, probes, mounts, the names of Secrets, ConfigMaps and
// service accounts, CSI attributes and all other annotations are not.
//
//   - Nodes: Name, labels, taints, cordon, allocatable resources, images, and the CSINode's volume limits.
//   - Pods: Namespace, labels, controller, images, requests (as resized), overhead, host ports, node selector,
//     affinity, spread, tolerations, priority, claims, disks, and the order in which they started.
//   - Services, ReplicaSets, ReplicationControllers, StatefulSets: The selector. Owners that are scaled to zero
//     and have no pods are left out.
//   - Namespaces, PriorityClasses, PodDisruptionBudgets: Labels; value, default and preemption policy; selector
//     and limits.
//   - Volumes and claims: Size, modes, class, binding, selector, node affinity, a volume's labels, and the driver
//     and handle that identify a disk.
//   - Other storage: A class's provisioner, binding mode, topologies and default mark; published capacity;
//     attachments.
//
// A label that only numbers pods is dropped, so that they share a template, unless a selector in the cluster names
// its value. Those are the labels that StatefulSets, DaemonSets and Jobs stamp on pods, and any that differs on
// most of a group of like pods: with more than 4 values under one owner, or else more than 50.
//
// # Pools
//
// Nodes share a pool if they have the same resources, taints, cordon, volume limits and label keys, and the same
// cloud pool, instance type, system and architecture. So a cloud's pool general whose nodes differ by a few
// kilobytes of memory becomes general, general-2 and so on, the largest first. --nodes scales each pool in
// proportion, to at least one node.
//
// A larger pool repeats its nodes with their pods. A smaller one keeps the first, which are ordered so that they
// match the rest in zones and requested CPU. A DaemonSet that covers a pool also runs on the nodes that join it.
// Objects are not repeated, so copies of a pod share its claims and budgets.
//
// # The storm
//
// Each shape comes as often as it occurs in the cluster. These stay placed, but are not copied:
//
//   - pods of DaemonSets, static pods, and others that must be on named nodes
//   - pods with a disk, a claim that is neither ReadWriteMany nor ReadOnlyMany, or dynamically allocated devices
//   - shapes rarer than the first 1,000
//
// The import schedules the mix on the cluster with the default configuration, and sizes the storm at half of what
// fitted, up to 10,000 pods. A shape that runs out of room early, such as one on a full GPU pool, gets at most
// half of its own room and is named in a note. Only as many of its pods stay as would still fit at the end of the
// storm. If nothing fits, the pods are expected to wait. The storm does not grow with --nodes: give --pods too.
//
// # Anonymizing
//
// Names, namespaces, images, host addresses, label and taint keys and values, drivers and extended resources
// become numbered words such as node-x12, the same one wherever they appear, so the verdicts stay. No table of
// them is saved. The profile's name comes from --out.
//
// These remain: amounts, ports and counts; the built-in namespaces and priority classes; the keys for hostname,
// zone, region, system, architecture, instance type and cloud pool; Kubernetes' own taints; app,
// app.kubernetes.io/name and pod-template-hash; the values true, false, linux, windows, amd64 and arm64; NVIDIA's
// and AMD's GPU resources; the drivers that replace in-tree volumes; and the numbers under a key that some rule
// compares with Gt or Lt.
//
// # Where the copy differs
//
// Each item names something in the cluster, and what becomes of it in the profile.
//
//   - Pending pods, and room nominated for them: Left out, like finished pods.
//   - Terminating pods: Stay and take room. They keep only the labels that an affinity rule in the cluster names,
//     and count towards spread only by those.
//   - Labels that only number pods, such as job-name: Dropped, so a rule that you add later cannot select them.
//   - Pods' names: New, so preemption can choose other victims among pods of one priority and age.
//   - Pods' readiness, and the status of budgets: All pods are ready, and owners want just those that are placed,
//     so budgets can allow more.
//   - Several default StorageClasses: Equally old, so another may win.
//   - Labels on default and the kube- namespaces: Dropped. Imported rules that read them name the namespace
//     instead.
//   - Pods of other schedulers: Go to the scheduler under test.
//   - A priority that the pod's class no longer gives: Comes from a class made for it.
//   - Memory or storage above 0 and below 1Mi: 1Mi.
//   - A NoExecute taint, as on an unreachable node: Evicts its pods when their toleration ends, counted from the
//     start of the cell.
//   - An unbound claim of an Immediate class: Gets a volume from fakeapi.
//   - The scheduler's configuration, which no dump has: The default, unless you give --config.
package snapshot
