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
//
// A plugin keeps to these rules:
//
//   - Only PreBind, Bind and PostBind run concurrently. The other methods are called one at a
//     time and must not block, so a plugin can keep in its fields what PreFilter prepares for
//     Filter.
//   - PreFilter runs again after each change of a what-if, for preemption or a nominated pod,
//     so keep it cheap. A plugin that has Refresh gets that call instead.
//   - The constructor runs once for each profile, and also on an empty cluster, to learn the
//     plugin's name.
//   - Score gets all feasible nodes at once and must give each 0 to 100; engine.Normalize
//     scales to that.
//   - A Permit plugin returns engine.Wait, and later calls the binding's Allow or Reject from
//     any goroutine.
//   - Implement WakePlugin, or every change to the cluster retries the pods that the plugin
//     rejected.
//   - For counters of your own, such as pods per zone, pass a cluster.Observer to
//     Cluster.Observe. It sees what-ifs too. cluster.TableOf gives Services, claims and the
//     other supporting objects.
//   - plugins.Named gives a built-in plugin with the arguments you choose, to wrap or to use
//     alone.
//
// A plugin cannot call a waiting pod back into the queue. So if a member of a gang comes after
// the others have timed out, the gang meets again only when a node joins or a pod outside it
// leaves.
//
// # The way of a pod
//
//  1. Queue. Highest priority first, then by arrival or last failure. Pods that a PreEnqueue
//     plugin refuses, such as those with scheduling gates, wait outside.
//  2. Scheduling cycle, one pod at a time: PreFilter, Filter, then PostFilter if no node fits,
//     or else PreScore and Score. A lone feasible node wins unscored; ties are broken
//     uniformly at random. The pod is assumed, so it holds its room from now on. Reserve and
//     Permit follow.
//  3. Binding cycle, concurrently: the Permit wait, PreBind, Bind, PostBind. After any failure
//     from Reserve on, Unreserve runs in reverse order, the room is freed and the pod is
//     queued again.
//
// A pod that failed waits:
//
//   - After a rejection: in the unschedulable pool, until a plugin that rejected it finds an
//     event helpful, the pod is edited, or a sweep every 30 s finds it there for over 5
//     minutes. It then serves its backoff, but only while other pods are ready.
//   - After an error, such as a refused binding: for its whole backoff.
//
// Backoff doubles with each failure and ends on the next whole second.
//
// A search seeks [NodesSought] feasible nodes, or one if the profile has no score plugin. A
// nominated node is tried first. Filters take nodes in batches, so they may see up to 32 more
// than are counted as examined, whose verdicts are dropped.
package engine
