// Package bus runs an embedded NATS server, or connects to one that is running.
//
// A wrong CA, certificate or password fails at once. Once a cluster has answered, it gets 20
// seconds to find a leader. A URL may hold credentials, which errors leave out.
//
// # When NATS fails
//
// The client reconnects by itself, trying at least four times a second. For a storm, that
// means:
//
//   - NATS is away: publishers buffer 8 MiB and drop the rest. The coordinator publishes a
//     missing pod again once it is 2 seconds older than all that waits in the stream. The
//     delay counts as transport, not as generator lag.
//   - NATS is frozen: a write to it holds a publisher for up to 5 seconds. The connection is
//     given up after about 9.
//   - NATS restarts: fakeapi makes a new consumer, which brings all that is unanswered. It
//     makes the stream again if that is gone.
//   - The stream's oldest message stays, whether or not others come: fakeapi makes a new
//     consumer after about 3 seconds.
//   - One of three NATS members dies: the stream and its consumer have three replicas, and go
//     on after an election.
//
// # Limits
//
//   - Where NATS cannot place three replicas, as in a cluster of two, the stream gets one.
//   - While the cluster is being created, a message that NATS does not acknowledge is awaited
//     for up to 10 seconds.
//   - Only the storm's pods are published again. If NATS fails while the cluster is being
//     created, the cell fails.
//   - A stream serves one fakeapi. Two would keep replacing each other's consumer.
//   - The embedded NATS keeps its port and token in its folder, and cannot restart while
//     another program holds that port.
package bus
