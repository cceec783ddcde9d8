// Package registry gives stored objects Kubernetes' semantics. One set of
// verbs serves every kind; a kind is a Resource that says how it differs.
//
// A new cluster has the four system namespaces and the two system priority classes. An event
// is one object, which both groups show. A Job's failure and success policies are not
// validated, and a Service gets no addresses or node ports.
//
// # Admission
//
// A new pod gets the priority and preemption policy of its class or, without one, of the
// global default class. A pod that names a missing class, or states another priority than its
// class gives, gets 403; so does a second global default. A claim that leaves out
// storageClassName gets the default storage class, if there is one when it is created.
//
// Defaults and refusals are tested against answers recorded from kube-apiserver 1.34.3. With
// that binary on the PATH, "go test ./internal/apivalidation/apitest -record" records them
// again.
//
// A pod that is created on a node takes its status.startTime from the annotation
// podstorm.io/started-at, in RFC 3339. That keeps the ages of a profile's placed pods, which
// preemption reads.
//
// # Binding
//
// POST a Binding, named after its pod, to pods/NAME/binding or to the namespace's bindings, as
// "kubectl create -f" and "kubectl apply -f" do. As in Kubernetes:
//
//   - The node is not checked, and need not exist. A batch can ask for a check.
//   - A pod that is bound, gated or terminating gets 409, even for the node that it is on.
//   - The Binding's annotations are added to the pod.
//   - An update cannot set or change spec.nodeName (422). A pod created with it passes no
//     scheduler, so it gets no Scheduled event.
//
// The answer is a Status, for which "kubectl create" prints "status/<unknown> created".
// "kubectl apply" fails on a Status, so a Binding with its last-applied-configuration
// annotation is answered with itself. The pod does not get that annotation.
//
// # Deleting
//
// An object goes at once unless one of these holds it. Then it gets a deletionTimestamp, and
// goes when the last one lets go.
//
//   - A finalizer, until an update removes it. A terminating object takes no new one (422).
//   - The grace period of a bound pod that has not ended, only with kubelets, until its
//     kubelet has stopped it, or a delete gives a period of 0, as "kubectl delete --force"
//     does.
//   - An object in a namespace, which a delete of the namespace has deleted too, until that
//     object goes. Meanwhile the namespace is Terminating, and takes no new object (403).
//
// The grace period is the request's gracePeriodSeconds, or else the pod's
// terminationGracePeriodSeconds. A later delete can only shorten it.
//
// The propagationPolicy decides the finalizer for the garbage collector:
//
//   - Background, which kubectl sends: none.
//   - Foreground: foregroundDeletion.
//   - Orphan: orphan.
//   - Not given: the one of these that the object has; or else orphan for a Job or
//     ReplicationController.
//
// A DELETE answers with the object if it lingers. If it is gone, the answer is a Status,
// except for pods, namespaces, services, volumes, claims, and the kinds of resource.k8s.io and
// storage.k8s.io other than CSIStorageCapacity. A DELETE of a collection takes selectors, and
// answers with the list that it deleted.
//
// # Evicting
//
// pods/eviction, which "kubectl drain" uses, deletes a pod if its disruption budget allows.
// The first case that fits decides:
//
//   - The pod is Pending, ended or terminating, or has no budget: deleted.
//   - It has several budgets: 500.
//   - It is not ready, and the budget has its healthy pods (at least one) or the policy
//     AlwaysAllow: deleted.
//   - The budget's status is older than its spec: 429, to be tried again in 10 seconds.
//   - The budget has over 2,000 disruptedPods: 403.
//   - disruptionsAllowed is 0: 429.
//   - Otherwise: one disruption is spent, the pod is noted in disruptedPods, and it is
//     deleted.
//
// An evicted pod gets the condition DisruptionTarget. Checking, spending and deleting are one
// step among all writes, so evictions that race never overspend, however far the budget's
// controller lags. Without kubelets, a bound pod counts as running and ready.
package registry
