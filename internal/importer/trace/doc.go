// Package trace imports a CSV file of pods' arrivals, lifetimes and requests. It never holds more than a few thousand rows.
//
// # Headers
//
// A header needs no --column if it is the field's name or a usual one, in any case and with any punctuation. It
// may hold the word "request", and end in a unit: cpu_request_milli, Memory (MiB). So may one that --column names,
// as in elapsedMs or hours; leave any comma or colon out of its name there.
//
// Among the usual names are submit_time, creation_time, created_at and timestamp for arrival; duration and runtime
// for lifetime; end_time, deletion_time and finished_at for end; start_time and scheduled_time for start; cpus,
// cores and vcpu; mem and ram; ephemeral-storage; gpus and num_gpu; and gpu_type.
//
// # Files as they are saved
//
// UTF-8, UTF-16 and Latin-1 are read, with any line ends, and with commas, semicolons, tabs or | between cells. Up
// to 50 title or sep= lines above the header are passed over, as are empty rows, a repeated header, and lines that
// start with # and have fewer cells than the header. Rows may come in any order.
//
// Numbers may have decimal commas and thousands separators. What could be read in two ways is refused, with its
// line and column:
//
//   - 1,000 or 1.000, unless other numbers in the file show that mark to be the decimal one. Between commas, a
//     point is taken to be the decimal mark
//   - 01/02/2025, or a month's name
//   - arrivals without a unit that all lie between 36,526 and 54,789, as a spreadsheet's dates do: add :d or :s to
//     the column
//   - a row whose first cell is Total, Sum or the like
//   - zones or models that differ only in case
//   - a row with more or fewer cells than the rest
//   - memory below 1Mi or more than 4,096 cores, which means that the column is in another unit
//
// A moment has a time zone in all rows or in none. Without one, changes of the clock are not seen. NA, N/A, NaN,
// null, None and - are empty cells.
//
// # Nodes
//
// Like nodes become a pool. Without a file of nodes, one pool is made up whose nodes are at least twice the
// largest request, and which the peak fills at most by half.
//
// Kubernetes counts devices in whole numbers. If no pod asks for part of a GPU, the resource is nvidia.com/gpu.
// Otherwise all GPUs are counted in thousandths, as podstorm.io/gpu-milli: a node with two offers 2,000, and a pod
// asks for its share, or for 1,000 for each whole one. This pools a node's GPUs. Two that each have 400 left can
// take a pod of 600, as real ones could not, so the model understates fragmentation.
//
// # The preset alibaba-gpu
//
// A pod lives from scheduled_time, or without one from creation_time, until deletion_time. gpu_spec becomes a
// required node affinity on podstorm.io/gpu-model. qos and pod_phase are not used. The lists with only five
// columns have no times: their pods come in the order of the rows at rate max, and never end. They do fill the
// cluster; cut -d, -f1-5 makes one of any list.
package trace
