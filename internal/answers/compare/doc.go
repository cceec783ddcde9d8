// Package compare decides whether a new scheduler is worse than a base one by more than a tolerance.
//
// # Method
//
// A check is one figure at one setting. Each pair runs both sides on fresh clusters with the same pods, back to
// back, and the sides take turns to go first. The change is the geometric mean of the pairs' ratios. Pairs go to
// the undecided setting that has the fewest, until all are decided, one is a regression or the budget ends.
//
// Looking at an ordinary interval after every pair would raise its error rate several times over. The interval
// here is a confidence sequence on the log ratios: a one-sided t-test martingale, mixed over a half-normal prior
// on the effect size. However early the run stops, a false pass and a false regression each have a chance of at
// most 1%, divided evenly among the checks. That is proven for independent normal log ratios; seeded tests check
// it under stalls, drift and an effect of order too. A verdict takes at least 6 pairs.
//
// These are inconclusive whatever the interval says:
//
//   - an invalid, missing or damaged cell;
//   - one side binding fewer pods than the other, or both leaving pods unbound that are not expected to wait;
//   - a lower client limit on the new side, whose burst carried the storm;
//   - latency in a saturated cell, or from too few samples;
//   - a figure that was not recorded, or is 0 on one side only.
//
// # Sides
//
// A binary may be a script that execs the scheduler with its arguments; --version tells which kind it is. It runs
// as one worker, with events on. A side without a binary runs --scheduler, or else the other's kind: the
// kube-scheduler on PATH, or loadgen's own schedworker. If two configurations differ in percentageOfNodesToScore,
// theirs apply, and the profile's percentages are not swept.
//
// podsPerSecond is compared at rate max only. Placement quality is judged only if one of its figures is named.
//
// # Two finished runs
//
// Cluster and load must match, or it exits 2 and names what differs: the profiles' cluster, kubelets, objects,
// templates, workloads, faults, traffic, all that moves the cluster and load (but for its timeout; a trace by its
// digest), and the settings swept. Scheduler, configuration, percentage and workers may differ where neither run
// sweeps them. Another machine, API server or version of Podstorm is flagged in the answer, and does not change
// the exit code.
package compare
