// Package measure follows each pod of a storm from its intended arrival to
// its binding, on one clock, and turns that into a cell's figures.
//
// # Stages
//
// Other processes stamp these moments, in whole microseconds of wall time, into the pod's podstorm.io/stamps
// annotation. A stamp that is missing, or outside the pod's own span, is left out; each stage's coverage is the
// share of bound pods that had it. In a run across hosts, a stage that begins on one host's clock and ends on
// another's is left out, so the rest do not add up to the latency.
//
// # Start-up
//
// A pod that never binds, is rejected by its kubelet or is deleted before it runs is infinitely late in startupMs,
// and left out of kubeletMs.
//
// # Saturation
//
// At a fixed rate, a cell is saturated if the backlog grew: the time until all pods offered so far had a verdict
// stayed higher throughout the last tenth than at its lowest in the first, by more than 50 ms and 1% of the
// storm's length. A stall that passes does not count, unless it covers that last tenth. A saturated cell is valid,
// but its p99 grows with the length of the storm, so tables and plots mark it.
//
// When a pod leaves the backlog depends on what the profile has:
//
//   - No kubelets: At its first verdict, bound or unschedulable.
//   - Kubelets: At its binding if it gets one, so a growing wait for room is saturation. Otherwise at its first
//     verdict.
//   - An autoscaler, with or without kubelets: At its first verdict, even if it is bound later.
//
// # The end of a cell
//
// A cell ends when every pod is bound or has been found unschedulable. If some are unschedulable, it goes on until
// their number has not changed for a second. A pod that has preempted others and waits for their room has no
// verdict yet; one with scheduling gates counts as unschedulable. One that is preempted before its binding commits
// does too. A bound pod that is later preempted stays counted as bound, and shows under preempted. The result
// groups the unschedulable pods by the scheduler's reason.
//
// With kubelets, a cell also goes on until every bound pod has started. While pods with a lifetime still run,
// unschedulable ones wait for their room, but no longer than load.timeout after the last change; the cell then
// gets a warning. A moving cluster also waits for its steps, Deployments and controllers.
package measure
