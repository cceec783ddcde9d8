// Package explain judges pods against a snapshot of a cluster, as the engine
// would, and says why. It changes no cluster.
//
// # The cluster
//
// A dump is JSON or YAML in UTF-8 or UTF-16: Lists, typed lists such as NodeList, or single objects, one after
// another. Unknown fields and kinds are passed over, and a later object replaces an earlier one of its name.
// Objects with no UID count as written by hand, and get the API server's defaults.
//
// A dump is read as a stream. JSON is much quicker to read than YAML. A long YAML list is parsed in pieces of
// about 1 MiB, which an alias cannot span.
//
// Finished pods take no room. Pending pods take none either, unless they are nominated for a node.
//
// A node's pool is its label podstorm.io/pool, or the pool label of Karpenter, AKS, EKS, eksctl, GKE,
// DigitalOcean, Linode, Scaleway, Alibaba Cloud, IBM Cloud, kOps or Gardener.
//
// A dump cannot tell a kind that was left out from one that has no objects. Each missing kind has its effect:
//
//   - Pods: Every node is empty.
//   - Services: No default spreading by Service, so scores can differ.
//   - Namespaces: A namespaceSelector sees only kubernetes.io/metadata.name.
//   - PriorityClasses: A class takes its value from the pods that use it; there is no global default.
//   - PodDisruptionBudgets: Preemption may choose other victims.
//   - Claims, volumes, StorageClasses: A pod with a claim does not fit.
//   - CSINodes: No limit on attached volumes.
//
// With --kubeconfig, each kind is listed in pages of 500. A kind that the server forbids or lacks gives a warning,
// except for nodes, which are an error.
//
// # The manifests
//
// Pods get the API server's defaults, such as requests from limits, and their priority. A pod with scheduling
// gates is said to be held back, and is judged as if they were lifted. The pod that is judged depends on the kind:
//
//   - Pod: Itself. Output of kubectl get pod keeps its priority and its nominated node.
//   - Deployment: One of a new revision, with a pod-template-hash and a ReplicaSet, so default spreading applies.
//     Running pods stay, as at the start of a rollout.
//   - ReplicaSet: One more, beside those running.
//   - StatefulSet: The first ordinal, with its claims. A claim that exists is used as it is.
//   - Job, CronJob: The first, with the job's labels.
//
// A Pod or a StatefulSet's pod replaces the cluster's pod of the same name. Ephemeral volumes get their claims,
// and a new claim with no class gets the default one.
//
// Services, claims, priority classes and the other kinds that scheduling reads, nodes apart, join the cluster when
// they are among the manifests. A claim, volume or disruption budget that the cluster has already stays as it is,
// and a new budget allows no disruption unless its status says so. Other kinds, DaemonSets included, are passed
// over with a warning.
//
// # Copies
//
// Each workload is counted alone. Nothing is evicted, though the answer says if the next copy could preempt. The
// count is what the scheduler reaches with the configuration's sampling and a fixed seed for ties; under spread or
// affinity rules, other choices could fit a different number.
package explain
