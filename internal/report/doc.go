// Package report presents a result folder as a table, as JSON and as a page with plots.
//
// # The page
//
// report.html has these sections, less those without data:
//
//   - Answer: What a comparison, capacity search, gate, moving cluster, traffic model or recommendation says,
//     marked by word, shape and colour. Then whether the measurement is valid, the longest recovery from a fault,
//     and the headline figure of each scheduler and rate on the largest cluster.
//   - The moving cluster, Where the traffic would go: The plots and tables of a moving cluster and of the traffic
//     model.
//   - Headline plots, Size by percentage, Stages, Timeline: The plots. A run of one setting adds its tables of
//     stages and faults.
//   - Why pods stayed Pending: The scheduler's reasons, summed over all cells.
//   - Validity and bottleneck: Invalid cells, warnings, and what limited each setting.
//   - All figures: The tables, and placement quality.
//   - Reproduce it: A command to run in the result's folder, the one first typed, the machine, and when the run
//     was resumed.
//
// In a section of over four plots, the first of each measure is open and the others open on a click, as do long
// tables and plots of a single value. Plots follow the screen into dark mode. On a phone they are laid out again
// with the legend on top; one whose labels would collide there scrolls sideways instead. A table too wide for a
// phone shows each row as a block of named values, or scrolls if it has over 8 rows. Series differ in marker as
// well as colour.
//
// The command runs the saved profile.yaml, so it needs none of the original manifests or configurations. For a
// comparison of configurations, rendering writes base-config.yaml and new-config.yaml beside it. Binaries, servers
// and credentials are not saved.
//
// # The table
//
// There is a table for each scheduler, configuration, count of workers, set of conditions and rate. A row is a
// setting: a point of the sweep with its repeats combined. A run of one setting also gets its stages, CPU and
// memory, and a run with several workers a table of conflicts. Answers come last. A comparison or a capacity
// search prints only its answer, and leaves the tables to the page.
//
// Only valid repeats count. They are combined as follows:
//
//   - Pods/s: The median.
//   - Percentiles, of latency and of stages: Taken from the merged histograms, with pods that never bound ranked
//     last.
//   - Saturated: True if any repeat was.
//   - Counts of pods, conflicts, violations and preemptions: The sum. Conflicts are unknown if they are in any
//     repeat.
//   - Nodes examined, stage means, coverage, CPU per pod: The mean over all pods.
//   - Peak memory: The highest.
package report
