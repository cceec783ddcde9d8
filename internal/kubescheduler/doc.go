// Package kubescheduler sets up an unmodified kube-scheduler as the scheduler under test.
//
// It starts anew for each cell, and the storm waits for its /readyz. That and its /metrics are
// open to anyone on loopback. Podstorm changes only clientConnection.kubeconfig and, if it is
// swept, percentageOfNodesToScore; on an existing API server, also the scheduler names and the
// leader lease. A cell records the client limit as clientQps, and warns where that bounds the
// rate, or where only its burst carried a short storm.
//
// --scheduler-binary takes kube-scheduler's place on the scheduler axis, with each build named
// after its file. If the axis has none, the builds replace the profile's axis, or join that of
// --scheduler.
//
// A missing binary is refused before anything starts. One that fails at its start ends the
// run, and one that dies in a storm makes the cell invalid, each with the end of its log.
//
// The cycle time is the mean of its scheduler_scheduling_algorithm_duration_seconds over all
// attempts, which a cell has under reportedBySchedulerMs, beside the mean bind. Nodes examined
// come from its metrics too, if no attempt failed.
package kubescheduler
