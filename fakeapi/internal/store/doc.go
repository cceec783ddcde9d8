// Package store keeps encoded API objects in etcd and serves them from memory.
//
// One etcd transaction per write would cap the cluster at the disk's fsync
// rate. Writes therefore queue in batches, each checked against all that is
// queued before it, while one goroutine commits the batches in order. A write
// is acknowledged and shown to readers only after its commit; if a batch
// fails, so does everything queued behind it.
//
// Reads come from memory, where objects stay in protobuf: selectors and protobuf answers work
// on those bytes without decoding them.
//
//   - Group commit. One transaction is under way at a time, and writes that arrive meanwhile
//     share the next. Each is checked against all that is queued before it. If etcd refuses a
//     transaction, every write queued behind it fails too. A lone new event waits up to 20 ms
//     for a write to share with. So does a binding from kube-scheduler, which goes on
//     meanwhile, but for at most 1% of the time that its pod has waited already.
//   - Versions. Many objects share an etcd revision, so fakeapi numbers resource versions
//     itself, in one sequence across kinds.
//   - One writer. Each transaction requires the previous value of the head key and writes a
//     new one. A server that starts raises the epoch there. The earlier server answers 503 and
//     exits within about a second.
//   - Unknown outcomes. After a timeout, the same transaction is sent again. It can apply only
//     once, and the head shows whether it did. While etcd is away, writes wait and reads go
//     on.
//   - Slow watchers. Watchers read a shared cache of events at their own pace. One that falls
//     out of it gets 410, and one that reads nothing for two minutes is cut off.
//
// These keys are under the prefix:
//
//   - head: {"format":1,"epoch":1,"serial":4,"version":5}: the layout's format, the count of
//     writers, this writer's count of transactions, and the last resource version.
//   - objects/RESOURCE/NAMESPACE/NAME: the object's bare protobuf. The namespace is empty for
//     a cluster-wide kind. Events are in events.k8s.io/v1.
//   - slots/STORM: the slots consumed, as alternating lengths of gaps and runs, in varints.
//   - journal/VERSION: one transaction's changes, under its first version in 16 hexadecimal
//     digits. Written only with KeepJournal, as in "loadgen run".
//
// A journal record is an S2 block. Each change in it is a version (varint), an operation (one
// byte: 1 created, 2 updated, 3 deleted), and the key and the whole object, each behind its
// length (varint).
package store
