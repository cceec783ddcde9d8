// Package faults makes the API misbehave on request.
//
// A delay comes before the write is applied, as for an admission webhook, and overlapping
// delays add up. A cap is shared by all clients, has a burst of one second's worth, and
// answers 429 with "Retry-After: 1". A stalled watch that fell behind the watch cache gets
// 410. A restart ends all faults.
//
// resources narrows a fault: pods covers its subresources, and pods/binding only itself.
// Without it, a fault hits every resource but leases, so that a scheduler keeps its leadership
// or its place in a team unless you name them.
//
//   - A batch of bindings is one request to pods/binding, and a batch of events one to events.
//     It waits once and counts once against a cap. So schedworker, which batches, feels a cap
//     far less than kube-scheduler does.
//   - Pods that come over NATS, and the writes of fakeapi's own kubelets and controllers, are
//     not requests. They are never delayed or capped, so the offered load stays the same.
//   - Discovery, health checks, metrics and the coordinator's own requests are spared.
package faults
