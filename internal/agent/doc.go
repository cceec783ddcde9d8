// Package agent runs a cell's roles on other hosts. An agent offers one place
// for one role over NATS, and a coordinator holds it for the length of a run.
//
// A coordinator passes over agents that serve another run, and those of another Podstorm
// version. Builds that recorded no version are all devel, and cannot be told apart. An agent
// listens only where its own flags say. NATS credentials are each process's own, and never
// travel. A run uses the kube-scheduler of one agent, and does not record that scheduler's own
// timings.
//
// # Generators
//
// Generator i of N publishes every Nth slot of the one seeded schedule, so the pods and their
// intended times do not depend on N. Each gets the resolved profile and the cell's point, and
// builds its pods itself. At "rate: max" the coordinator keeps the backlog, and tells them how
// far they may go.
//
// Latency stays on the coordinator's clock. A generator asks for that clock's time every 50
// ms, and keeps the exchange with the tightest bound: half its round trip, plus 0.01% of its
// age for drift. A pod can leave early or late by that bound, which the result has as
// generators.clockUncertaintyMs. A cell at a fixed rate gets a warning if it is over a tenth
// of the median latency.
//
// Each generator reports when it sent each pod, and their lag can invalidate the cell. Once
// one has been silent for a second, the coordinator publishes its pods until it is back;
// generators.stoodIn counts them. They keep their intended times, and fakeapi creates a pod
// that comes twice only once.
//
// # What a cell records
//
//   - agents: each agent's name and machine, its role's CPU and peak memory, and its
//     throttling.
//   - services: under Compose, the name, cpuSeconds and throttling of each etcd and NATS
//     container.
//   - roles: the sums over all hosts. Peaks on different hosts are added, though they may not
//     coincide.
//   - throttling, etcdSync: as in a local run; see docs/results.md.
//   - stages: only those that begin and end on one wall clock. Containers on one kernel share
//     theirs.
//
// # When something vanishes
//
//   - A NATS member: agents and coordinator move to another, and repeat their requests.
//   - An agent's child, unless a fault asked for it: the cell is invalid, with the end of the
//     child's log.
//   - An agent, for 15 s: the cell is invalid, and says which. If cells remain, the run ends
//     with an error and keeps those it has.
//   - The coordinator, for 15 s: each agent ends its child, removes its folder and is free
//     again. The cell's stream and etcd prefix stay.
package agent
