// Package worker runs the engine against a Kubernetes API server: a real one,
// or a [github.com/podstorm/podstorm/fakeapi]. It is the command schedworker
// as a library, for those who bring plugins of their own.
//
// [Run] watches the cluster, binds pods and reports on those that do not fit,
// until its context ends:
//
//	err := worker.Run(ctx, worker.Options{REST: restConfig, Plugins: mine})
//
// Without [Options.Config] it is the default-scheduler, with kube-scheduler's
// default plugins. Beside a cluster's own scheduler, give it a profile with
// another schedulerName. Package [engine] says how to write a plugin.
//
// Several workers for one scheduler name share the pods if the server checks
// bindings, as fakeapi does, and otherwise elect a leader: see [Team].
// docs/worker.md lists what a worker reads and writes.
package worker
