// Package saboteur carries out a cell's faults: it kills, freezes and restarts processes, and slows fakeapi down.
//
// A profile lists up to 1,000 faults. A kill ends when the new process is ready. Faults of one
// process take turns, so one may begin late. A restarted worker joins as a new member, and the
// share of its predecessor waits to be adopted.
//
// Chaos is up to 1,000 kills and freezes, each lasting from a tenth of its longest to all of
// it. It draws from the profile's seed and the repeat, which fix the plan but not how the
// processes interleave. It deals a kill and a freeze to each role before any gets another; by
// default to all roles that have a process.
//
// # Time to recover
//
// Here the backlog is the pods that are due and have no verdict, taken every 10 ms.
//
//   - Its level before is its highest in the second before the fault. If an earlier fault or
//     its recovery reached into that second, that fault's level holds. Give the first fault a
//     second of calm.
//   - The time to recover runs from the fault's end until the backlog is at or under that
//     level, and stays there on average for a second, or until the next fault. For a worker
//     that stays dead, it runs from the kill. After any kill of a scheduler it ends no sooner
//     than the backlog's peak in the next 5 s, since a dead worker's share piles up slowly.
//   - It is never if that did not happen while pods were arriving, since any backlog drains
//     afterwards.
//   - At rate max there is none, as the generator keeps the backlog full.
//
// A recovery includes any fault that begins meanwhile, so leave room between those that you
// want to compare. Latency and throughput cover the whole storm, faults included. A few
// stragglers can hide within the level, and show only there: NATS waits 5 s before it sends
// again the pods that a killed fakeapi had not acknowledged. A pod that NATS loses is
// published again once it is 2 s older than all that waits in the stream, and the wait counts
// as transport.
//
// Each cell's JSON has a faults list. Times are seconds since the first measured arrival.
//
//   - kind, role, label, planned: what was asked for, and when.
//   - happened: false if the storm ended first, which also gives a warning.
//   - start, end: when it was in effect. The storm's end cuts a fault short.
//   - recoverySeconds: as above. Never is the largest float, as in latencies.
//   - backlogBefore, backlogPeak: the level, and the highest until the recovery or the next
//     fault.
//   - relisted: bindings that were first seen in a list after fakeapi's restart.
//
// # What stays valid
//
// A loss that the profile asked for leaves the cell valid. Any other loss does not, and the
// audit excuses nothing.
//
//   - No progress during faults: load.timeout grows by the longest unbroken run of faults.
//   - The generator lags while NATS or a generator is down: those pods are left out of the
//     generator's lag until the recovery. Their latency counts.
//   - fakeapi restarts, and the coordinator's watch cannot resume: the coordinator lists the
//     pods. A binding that is new to it takes the time of that list, and counts in relisted.
//   - A pod is bound and also deleted in that gap: invalid, since no list shows that binding.
//   - A process does not come back within a minute, plus the longest run of faults: invalid.
//
// # What is refused
//
// A run that could not bring about one of its faults exits with 2 before anything starts.
//
//   - A fault of a generator: load.generators is 0.
//   - A fault of etcd or NATS: the run was given that service, as it always is under Compose.
//   - Any but a kill or freeze of the scheduler: with --kubeconfig.
//   - A fault of a scheduler's member other than 0, or a kill without for: the sweep has a
//     scheduler other than schedworker.
//
// The same holds for each role of chaos: set its roles to the others.
package saboteur
