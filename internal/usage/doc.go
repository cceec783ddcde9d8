// Package usage measures the CPU time and peak memory of a cell's processes.
//
// CPU time is user and system time while the measured pods are played, summed over a role's processes, restarted
// ones too. Peak memory covers setup and storm, and is sampled each second and at the end: PSS on Linux, RSS
// elsewhere.
//
// Throttling is the periods in which a cgroup (v1 or v2) ran out of CPU quota. It is taken for the coordinator
// with its children, for each agent and, under Compose, for etcd and NATS. A cell gets a warning above 5%, and on
// Linux also if other work took over a quarter of the machine's CPU during its storm.
package usage
