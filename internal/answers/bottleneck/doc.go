// Package bottleneck names what limited a cell, from its recorded figures alone.
//
// It finds the leg of their way on which pods waited longest, and then asks why that leg was slow.
// Utilisation alone would mislead: a loop that commits in groups is nearly always busy, at any load.
//
// # The verdict, by the longest wait
//
//   - Any, if the generator's p99 lag is over 100 ms and half of the cell's p99: generator, saturated or not.
//   - To reach the API: If fakeapi took full groups all the time, as for the next item. generator if one fell
//     silent or filled a core. Otherwise bus.
//   - To be created: etcd if commits took half of a group's time, and otherwise api. cycle if a busy scheduler
//     read its watch late.
//   - To be placed: cycle if cycles, or schedworker's CPU time, filled 70% of the time. room if failed attempts
//     were a tenth of the pods, or preemption if evictions were too.
//   - To be bound: client-limit if the requests used 80% of their allowance, and the wait was three times the
//     server's answer. Otherwise etcd or api, as above.
//   - Outside the timed stages: Whichever of those was full, or unknown.
//
// The times of calls are weighted by their length, so that one stall among many quick calls counts.
//
// A verdict then becomes cpu in these cases. A busy machine alone is not one, since it does not slow a wait for a
// timer or a network.
//
//   - A CPU quota over the slow part ran out in half of its periods.
//   - The cycle was full, and the scheduler got under a fifth of a core while it waited for one.
//   - For any other part: the cell's own processes used 80% of the machine, or on average one of the part's
//     threads was waiting for a core.
//
// # What cannot be seen
//
//   - kube-scheduler: Creation and the queue are one untimed leg: the median latency, less the other legs' means.
//     Cycles and binding come from its metrics.
//   - A scheduler from scheduler.commands, or kube-scheduler on an agent: Its cycles, so a slow one is unknown.
//   - Across hosts: Legs between two clocks are untimed. The CPU share is of the coordinator's machine.
//   - --kubeconfig: api covers the server, its etcd, the network, and any want of CPU there.
//   - A given etcd or NATS: Its wait for a core, which shows as etcd or bus.
//   - macOS: The machine's CPU and the wait for a core, so no verdict is cpu.
//
// # Counters
//
// Watches, leases and the coordinator's requests are left out. Any other client of the cell's fakeapi counts as
// the scheduler. Events are written after their binding, so a few may fall on the other side of either end.
// Retries and conflicts are work, and do depend on timing.
//
// The counters are absent, never 0, after a restart of fakeapi, in a storm that was cut short, and with
// --kubeconfig, where a server's own counts include its other clients.
//
// For kube-scheduler, nodesExaminedPerPod is the number of runs of its NodeUnschedulable filter, which sees every
// node that is tried. It is absent if any attempt failed, or if another filter ran more often. Its parallel search
// overshoots, so the figure varies a little.
package bottleneck
