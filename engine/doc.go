// Package engine is a Kubernetes scheduler as a state machine. It decides as
// kube-scheduler does, and has no network, disk, clock or randomness of its own.
// To run it against an API server, use [github.com/podstorm/podstorm/worker].
//
// # Scheduling
//
// Make a [Scheduler] with [New], from the plugins of
// [github.com/podstorm/podstorm/engine/plugins.Default]. Tell it of the cluster
// with [Scheduler.SetNode] and [Scheduler.SetPod], and call [Scheduler.Step]
// until that returns false. Each step tries one pod, and hands the outcome to
// your [Output]: a [Binding], a [Failure] or an [Eviction]. Pods are told apart
// by UID, so give each its own.
//
// # Asking where a pod fits
//
// A [Framework] judges pods against a [cluster.Cluster] that you fill, and
// changes nothing. [Framework.Explain] gives every node's score or objection.
// This is also the shortest way to test a plugin.
//
// # Writing a plugin
//
// A [Plugin] joins each extension point whose interface it implements, such as
// [FilterPlugin] or [ScorePlugin]; [Point] lists them in order. Unlike
// kube-scheduler's, it gets many nodes in one call, as indexes into the arrays
// of package [cluster]. It answers with a [Status], and is enabled by a
// [PluginSpec]. The package's example has a filter, and the repository's
// examples/gang a gang scheduler.
package engine
