// Package observe serves a process's metrics, health checks and profiles.
//
//   - /metrics: Prometheus text: go_*, process_* and the role's own.
//   - /healthz: 200 while the process serves.
//   - /readyz: 200 when ready, or 503 and the reason.
//   - /debug/pprof/: with --pprof, Go's profiles. cmdline is left out, since an argument may
//     hold a password.
//
// Each process is ready at its own time:
//
//   - fakeapi: once it serves the API.
//   - schedworker: once it has read the cluster and can schedule.
//   - etcd and NATS of a run: once they take clients.
//   - a generator: once it can take its slots.
//   - "loadgen run": once its profile has loaded.
//   - "loadgen agent": while it is connected to NATS.
//
// An agent's role is a child process, which lives for one cell. It serves at the agent's
// --role-metrics-listen. Of the ports from --role-metrics-port, a role that runs elsewhere
// leaves its own unused, and so does a scheduler other than schedworker. The ports stay the
// same in every cell and after a restart, but counters begin again.
package observe
