// Package recommend chooses a percentageOfNodesToScore from a sweep, or says why it cannot.
//
// # How settings are judged
//
//   - Settings that seek the same number of nodes are one setting, since only noise could part them. The cells of
//     one of them are used.
//   - Speed is the geometric mean of pods a second at rate max, each repeat held to the client limit, with the
//     measured rate beside it. The limit is on requests, so it does not hold a scheduler that binds in batches, or
//     bound more than its limit and burst allow. The gain has Welch's interval, on logarithms.
//   - Quality is the difference from the 100% cell of the same repeat, at rate max, with Student's interval.
//   - p99 is that of the merged repeats, with Student's interval over the logarithms of the repeats' own. A
//     setting that was saturated in every repeat, and clearly over 5% short of the rate, misses the limit. Any
//     other saturation, or too few samples, leaves it unclear.
//   - A setting meets or misses a limit only if its whole interval does, and is otherwise unclear. Only one that
//     meets all limits is named.
//   - A setting that leaves a pod unbound is never named. It misses if it did so in every repeat while 100% bound
//     all.
//   - Intervals are 95%, with the risk divided by the number of settings, so that the fastest of several is not
//     merely the luckiest. That holds for each answer, not for all of a run's together. A seeded test checks that
//     equal settings draw a change in at most 1 study of 40.
//
// # Verdicts
//
//   - change: A setting meets the limits and is faster than the current one, by 5% or more and with its whole
//     interval above 1×. Or the current one misses the limits, and this is the fastest that meets them, even if it
//     is slower.
//   - keep: The current setting meets the limits. Each other one misses them, or is shown to be at most 10%
//     faster.
//   - rate-limited: Every setting, 100% among them, reached 90% of the run's client rate limit, so the percentage
//     is irrelevant to throughput.
//   - small-cluster: Up to 100 nodes, every setting searches them all.
//   - none-meets: Every setting misses a limit, even if rate-limited or small-cluster applies.
//   - cannot-tell: The answer says why, and what to run next.
//
// # Limits
//
// For a figure that is a share, N is in percentage points: bestNodeShare=10% lets 95% fall to 85%. For any other,
// it is a part of the figure at 100%. nodesUsed, cpuSpread and memorySpread are better neither way, so they may
// differ by N in either direction.
//
// If a limit on p99 is given, a run without a fixed rate is inconclusive, and rate-limited and small-cluster need
// the current setting to meet it. Of several scheduler profiles, the first workload's has the current setting.
//
// # The snippet
//
// change and keep come with a KubeSchedulerConfiguration that holds the percentage and the run's scheduler
// profiles. Merge it into yours, since it leaves out the client, leader election and extenders. A profile's own
// percentageOfNodesToScore overrides the top-level one, so the snippet sets that too where the run's configuration
// had one. If some profile had no workload, the snippet leaves it and the top-level value alone, and gives each
// measured profile its own.
package recommend
