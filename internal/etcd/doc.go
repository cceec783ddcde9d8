// Package etcd runs an embedded etcd, or connects to one that is running.
//
// A wrong CA, certificate or password fails at once. Once a cluster has answered, it gets 15
// seconds to find a leader. A user needs to read and write only Podstorm's prefix.
//
// # When etcd fails
//
// The client reconnects by itself, trying at least four times a second. For fakeapi, that
// means:
//
//   - etcd is away or frozen: writes wait, and reads go on from memory. A transaction is sent
//     again until its outcome is known, and applies once.
//   - One of three etcd members dies: requests go to the others. One that gets no answer is
//     sent again after 2 seconds, then 4, and so on.
//   - etcd's quota is full: writes fail with 500 and etcd's message; all that was acknowledged
//     stays. They work again after "etcdctl compact", defrag and "alarm disarm".
//   - etcd is compacted: nothing: Podstorm reads only current keys, and the journal is made of
//     keys.
//   - A second fakeapi takes the prefix: the first notices at its next write, or within about
//     a second. It ends its watches and answers 503, to /readyz too, and the command exits.
//
// A fakeapi that cannot reach etcd cannot learn of a takeover, and serves reads until it can.
package etcd
