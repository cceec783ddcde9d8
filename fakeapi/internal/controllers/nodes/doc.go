// Package nodes takes pods off nodes that are gone, or have a NoExecute taint.
//
//   - When a node gets a NoExecute taint, its pods are deleted with the DisruptionTarget
//     condition, whatever their budgets say: at once, after tolerationSeconds, or never if the
//     toleration has no limit. Removing the taint cancels that. A restart starts the seconds
//     again.
//   - When a node is deleted, its pods fail and are removed at once, as are any bound to it
//     later. After a restart, only those that a kubelet had started.
//   - When a node never existed, its pods stay Pending. One that is deleted goes at once.
//
// Nothing taints a node for its conditions.
package nodes
