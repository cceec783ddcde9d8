// Package traffic works out where calls between pods would go, from the placement that a
// cell's history ends with. It is a model, and sends no packets. See docs/moving.md.
//
// A pod counts if, when the cell ends, it is bound to a node that exists and has not failed, and is neither
// finished nor terminating. That includes warm-up pods, and pods that are still starting, but not those that only
// make up a fullness. Each caller makes equally many calls. A Service's endpoints are the pods in its namespace
// that its selector matches, and a call is spread evenly over those that the Service offers to the caller's node:
//
//   - With clusterIP: None, or none of the settings below, all endpoints. The report calls this "any".
//   - With internalTrafficPolicy: Local, those on the node ("node only"). This outranks trafficDistribution.
//   - With trafficDistribution: PreferSameZone or PreferClose, those in the zone if there are any, and otherwise
//     all ("zone first").
//   - With trafficDistribution: PreferSameNode, those on the node if there are any, and otherwise as for zone
//     first ("node first").
//
// A call that is offered nothing has no endpoint. It is a share of its own, and is left out of the mean latency. A
// call that has no caller at the end, since its pods finished or were never placed, is left out of the total, and
// the report says so.
//
// Nodes without topology.kubernetes.io/zone count as one zone of their own. One endpoint on such a node turns the
// preference for zones off.
//
// A Service without a selector, of type ExternalName, or with service.kubernetes.io/topology-mode: Auto is
// refused.
package traffic
