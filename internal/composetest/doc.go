// Package composetest runs docker-compose.yml on a real engine. The Makefile starts its tests.
//
//   - "make compose-test": two runs of a profile file with two limited workers: valid cells,
//     every pod bound, throttling, fsync and the CPU time of etcd and NATS recorded, a report
//     owned by the user, no data kept from the first run. Then that a failure's exit code
//     comes through. With PODSTORM_SCHEDULER_IMAGE set, also a run of that image.
//   - "make compose-cluster-test": a three-member run that loses etcd's leader and JetStream's
//     metadata leader to SIGKILL. Progress lines before and after show that the storm was
//     under way.
//
// Both use the engine that DOCKER_HOST names, in a project of their own that they remove. They
// need an engine, so .ci/run leaves them out.
//
// # What is in the containers
//
//   - Image: one for all, of static programs and no shell. etcd and nats-server are built from
//     the modules in go.mod, which a local run embeds, and etcd has the same quota and
//     compaction. Unlike a local run, both use TLS.
//   - Start-up: each container waits for the health checks of those that it needs.
//   - Network: it is internal. No port is published, and there is no route out. Metrics are open to
//     whoever reaches that network, which on Linux includes the host.
//   - Secrets: etcd and NATS admit only the holder of one key. The first container to start
//     makes it, in a volume in memory that is gone when the last one stops. fakeapi's token
//     travels over NATS.
//   - Users: 65532, without capabilities. The coordinator's entrypoint starts as root and at
//     once becomes the owner of the results folder; it stays root if root seems to own that,
//     as under rootless Docker. With PODSTORM_USER it never is root.
//   - Data: etcd and NATS write to named volumes, and empty them when they start under a new
//     key. So a second run starts clean, while a member that restarts alone keeps its data.
//   - Figures: each cell records etcd's fsync latency, and the CPU throttling of each
//     container that has a limit. Beside etcd and NATS a small process serves their CPU time
//     and throttling on port 9092, and PODSTORM_METERS tells the coordinator where.
//
// The CPU time of etcd and NATS is under services in a cell, outside the sums of roles. A
// member that dies or restarts during a storm has a warning in place of figures. "docker
// compose start etcd-2" brings one back with its data.
//
// A scheduler image becomes the base of Podstorm's image, so the program keeps its libraries.
// The worker's agent starts it for each cell, as user 65532 and without the image's own
// entrypoint.
//
// # Ports
//
// These ports are on the project's own network, and none is published.
//
//   - 9090 on coordinator and agents: /metrics, /healthz and /readyz.
//   - 9091 on agents: the same for the role, while a cell runs; not for kube-scheduler.
//   - 2381 on etcd: its own /metrics, /livez and /readyz.
//   - 8222 on NATS: its own /healthz, and figures as JSON at /varz and /jsz.
package composetest
