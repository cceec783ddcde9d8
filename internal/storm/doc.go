// Package storm carries objects from generators to fakeapi over JetStream.
//
// A message stays in the stream until its objects are committed, so it may be
// delivered twice; each object travels with its slot, which fakeapi consumes once.
//
// # The protocol
//
// A storm is a named series of objects, each with a number: its slot. Generators publish to
// STREAM.create.STORM in a JetStream work queue. A message is an API version and a kind, then
// a slot (varint) and a protobuf for each object; strings and protobufs come behind their
// length (varint).
//
// fakeapi creates the objects as POSTs would, and acknowledges a message after its commit. The
// transaction that stores an object also marks its slot consumed. A message that is delivered
// or published again therefore creates nothing twice, even after the pod was deleted or
// fakeapi restarted. NATS delivers an unacknowledged message again after 5 seconds.
//
// A message with anything but unbound pods is acknowledged only once the controllers have
// caught up as well. When the stream is empty, claims that can be bound are bound, and budgets
// count every pod that arrived on a node.
//
// Problems go to STREAM.notices as {"message": "...", "final": true}. A final notice is about
// an object that was refused or a message that cannot be read; neither is tried again. Any
// other says that etcd failed, or that etcd or the controllers have taken 2 seconds, and the
// objects are still to come.
//
// An unbound pod that arrives over NATS gets the annotation podstorm.io/stamps, which
// schedworker completes in its Binding. It holds six numbers in base 36: when the pod was
// received, when it was queued, the start and the end of its scheduling cycle (all in Unix
// microseconds), the nodes examined and the attempts. Zero means unknown.
package storm
