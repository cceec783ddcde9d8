// Package controllers does the part of kube-controller-manager's work that scheduling needs.
//
// A pod is ready when its kubelet says so. Without kubelets it is ready from its binding until
// it is terminating, Succeeded or Failed.
//
// An owner annotated podstorm.io/inert, such as the ReplicaSet of a profile's Deployment, is
// only there for the scheduler to read. It gets no pods and no status, and its deletion takes
// no pod along. Nothing creates pods for a StatefulSet or a ReplicationController.
//
// # Cost and limits
//
// Each controller is one goroutine that sleeps until one of its objects changes, and keeps its
// counts up to date from those changes.
//
// They follow pods only when they must:
//
//   - ReplicaSets, DaemonSets, Jobs, budgets: while one of its kind exists that is not inert.
//   - Taints: while a node has a NoExecute taint.
//   - Missing nodes: with kubelets, or once a node has been deleted.
//   - Dependents, ephemeral volumes: always, since any pod may need them. They read a few
//     fields without decoding, and pods wake them at most ten times a second.
//
// A workload creates or deletes at most 500 pods in one step. Each step of scaling down sorts
// that workload's pods, and a new budget or selector counts all pods again. A workload that
// asks for more than 150,000 pods gets no new ones, and FailedCreate.
package controllers
