// Package plots draws a run's figures as slides, in SVG and PNG.
//
// Each plot is a light 16:9 slide, as SVG and as a PNG of 1920 × 1080. A plot is drawn if the sweep varies its
// axis and has a valid cell for it; a run of one setting gets a single bar.
//
// The timeline shows one cell: the slowest repeat on the largest cluster, at the default percentage or else the
// lowest. Where schedulers, workers and conditions combine in over 11 ways, only the most workers get one, and a
// plot of stages. With several schedulers, counts of workers, conditions or fixed rates, names gain a suffix, as
// in p99-by-nodes-w4-r1000. Without a valid cell at rate max, throughput is plotted at the fixed rates and titled
// as capped by the offered rate.
//
// The plots by scheduler are of the largest cluster, and are left out if there are over 11 bars and several
// workers. The colour of a heat map starts at zero, or is a log scale where figures differ over 20 times. With
// over 12 settings, the plot of stages has the largest cluster only; for kube-scheduler it has only its own cycle
// and bind. The plots of a moving cluster are from the worst repeat of the largest size at the lowest percentage,
// and that of availability has the three worst Deployments. A comparison or a capacity search draws only its own
// plot, the former for up to four checks.
//
// # Marks
//
//   - Whisker: The range of repeats.
//   - Hollow marker: Saturated.
//   - Shaded band, never: The percentile falls among pods that were not bound.
//   - * on throughput: Some pods were never bound.
//   - * on p99: Under 299 samples: even the largest is not 95% sure to reach the true p99.
//   - Gap in a line: The setting has no valid cell, or its figure is in the never band.
//   - default, left of a dotted line: The adaptive default, which has no place on a scale of percentages.
//   - Rows under the axis: The nodes that each setting seeks per pod.
//
// A vertical axis starts at zero, or is labelled as a log scale. Markers are shifted a little sideways so that
// equal figures stay visible. A plot holds up to 8 lines and 11 columns, and says if it left some out.
package plots
