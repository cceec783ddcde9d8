// Package scenario turns a profile into the objects and the schedule of one cell.
//
// # Placed pods
//
// Those with perNode are placed first, on cordoned and joining nodes too, and those with on second. The rest keep
// to capacity, taints, node selectors and required node affinity. Their host ports and their rules about other
// pods do not steer this placement, but do bind the storm's pods. A total scales with its pools, rounded down. A
// resource with {index} in its name is of no use to placed pods or to a fullness.
//
// Placement does not depend on the seed: all cells of one size start from the same cluster, but for the pods that
// a fullness adds.
//
// # The storm
//
// The same profile, seed and repeat number offer the same pods at the same times. Within a repeat, settings get
// the same sequence of pods, so they differ only in the setting. Each repeat draws anew.
//
// Weights are exact: with 3 and 1, each four pods hold three and one, shuffled. For {index}, measured pods count
// from 0, and the warm-up's follow theirs. Nothing follows the last of a series of bursts, so with few bursts the
// measured rate can exceed the mean. The warm-up of a trace is bare templates, dealt by their weights.
//
// # Churn
//
// The pods that stand in to reach a fullness leave first, then those of the warm-up, then the measured ones. Those
// of cluster.placed stay. The fullness is reached when the warm-up ends. Stand-ins have no labels, ports, volumes
// or rules between pods, and their successors do.
//
// A pod is deleted with no grace period, once its successor is bound and, with kubelets, once it has started.
// Preempted pods leave on top of that, so preemption makes the cluster emptier. On the run's own fakeapi, the pods
// due in 10 ms go in one POST /apis/podstorm.io/v1/removalbatches, whose JSON is
// {"items":[{"namespace":…,"name":…}]} with up to 1,000 items. On another server each takes a DELETE. Both count
// in the API server's work.
//
// The cell's histograms include departure-lag, with a sample for each pod that left: the time from when it was due
// until it was gone. That lag times the rate is how many pods too many the cluster held. If its p99 is above 500
// ms, plus the longest outage among the faults, the cell is invalid.
package scenario
