// Package export writes a result in the formats that other tools read.
//
// No format turns a bad measurement into a plausible number, and none has latency at rate max.
//
//   - An invalid, missing or damaged cell is a row without figures in CSV, an alert in Markdown and an error in
//     JUnit, where a skipped case would let a build through.
//   - A latency of never is inf in CSV, never in Markdown and a failed threshold in JUnit.
//   - With pods left unbound, throughput, counters, quality and costs have a note in CSV and Markdown, and fail
//     their thresholds in JUnit.
//   - The formats bench and perfdash leave all of those out.
//
// What is left out is named on stderr. bench and perfdash have no place for a caveat, and keep latencies that are
// saturated or rest on few samples, so that a chart shows an overload as a spike and not as a gap.
//
// In bench, a figure that one valid repeat lacks is left out of them all, so that the lucky ones do not stand for
// the setting. In CSV, text that a spreadsheet could run as a formula gets a ' before it. In Markdown, names and
// messages cannot become markup, links or mentions.
//
// In perfdash, the Average of throughput is the mean of the repeats. Its percentiles are of the pods bound in each
// whole second or, if a repeat is under 5 s, of the repeats' rates. The Average of a latency is the mean of all
// pods, left out if one never got there, and its percentiles are of the merged histograms.
package export
