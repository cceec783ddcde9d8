// Package gate holds a result to thresholds.
//
// A check is one threshold at one setting. It takes the median pods/s of the repeats, and percentiles of their
// merged histograms. An outcome must hold in every repeat. Other figures are means. A missed check outranks an
// undecided one, since measuring the rest could not make it a pass. These circumstances settle a check:
//
//   - A repeat is invalid, missing or damaged: Undecided.
//   - The result lacks the figure, as with start-up in a run without kubelets: Undecided.
//   - Latency at rate max: Not checked there.
//   - Latency where a repeat was saturated: Undecided.
//   - A percentile of too few samples: p50 needs 5, p90 29, p99 299 and p99.9 2,995: Undecided.
//   - Otherwise, a percentile among pods that never bound: Missed.
//   - Throughput, a counter, quality or a cost, with pods left unbound: Missed, whatever the figure.
//   - The threshold finds no setting to check, or none for a value that it lists: Undecided.
package gate
