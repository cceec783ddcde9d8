// Package volumes binds claims, provisions volumes for them, and makes the claims of ephemeral volumes.
//
//   - A claim with a volumeName gets that volume, once it exists, is free and suits the claim.
//   - A claim named by a volume's claimRef, which is how a scheduler binds gets that volume.
//   - A claim of an Immediate class, an unknown one or none gets the smallest free volume that
//     suits it, or else a new one from its class.
//   - A claim of a WaitForFirstConsumer class gets a new volume, once the scheduler has
//     selected a node. If that node is gone, the selection is taken back.
//
// Every provisioner but kubernetes.io/no-provisioner makes volumes at once and never runs out,
// whatever CSIStorageCapacity says. A claim with a selector gets no new volume. A new volume
// is a CSI volume whose driver is the provisioner's name. Its node affinity has the selected
// node's values for:
//
//  1. the topology keys of that driver in the node's CSINode, or, if it is not listed there,
//  2. the keys of the class's first allowed topology, or, if it has none,
//  3. topology.kubernetes.io/zone.
//
// With no selected node, the volume gets one of the class's allowed topologies, chosen by the
// claim's name, or no affinity. When a claim is deleted its volume becomes Released, or is
// deleted if it was provisioned with the policy Delete. A bound claim whose volume is deleted
// becomes Lost.
//
// A generic ephemeral volume gets the claim POD-VOLUME, which the pod owns.
package volumes
