package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

type zoneKey struct{ region, zone string }

func zoneOf(node *corev1.Node) zoneKey {
	first := func(beta, stable string) string {
		if value, ok := node.Labels[beta]; ok {
			return value
		}
		return node.Labels[stable]
	}
	return zoneKey{
		region: first(corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion),
		zone:   first(corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone),
	}
}

type zone struct {
	key     zoneKey
	members []NodeID
}

// zoneOrder deals nodes out zone by zone, so that any run of them spans the
// zones. Zones and their members keep arrival order.
type zoneOrder struct {
	zones []zone
	dealt []NodeID
	stale bool
}

// update follows a node from old to node; nil stands for absence.
func (o *zoneOrder) update(id NodeID, old, node *corev1.Node) {
	if old != nil && node != nil && zoneOf(old) == zoneOf(node) {
		return
	}
	o.stale = true
	if old != nil {
		o.remove(id, zoneOf(old))
	}
	if node != nil {
		o.add(id, zoneOf(node))
	}
}

func (o *zoneOrder) find(key zoneKey) int {
	return slices.IndexFunc(o.zones, func(z zone) bool { return z.key == key })
}

func (o *zoneOrder) add(id NodeID, key zoneKey) {
	if i := o.find(key); i >= 0 {
		o.zones[i].members = append(o.zones[i].members, id)
		return
	}
	o.zones = append(o.zones, zone{key, []NodeID{id}})
}

func (o *zoneOrder) remove(id NodeID, key zoneKey) {
	i := o.find(key)
	z := &o.zones[i]
	at := slices.Index(z.members, id)
	if z.members = slices.Delete(z.members, at, at+1); len(z.members) == 0 {
		o.zones = slices.Delete(o.zones, i, i+1)
	}
}

func (o *zoneOrder) nodes() []NodeID {
	if !o.stale {
		return o.dealt
	}
	o.dealt, o.stale = make([]NodeID, 0, len(o.dealt)+1), false
	left := slices.Clone(o.zones)
	for round := 0; len(left) > 0; round++ {
		for _, z := range left {
			o.dealt = append(o.dealt, z.members[round])
		}
		left = slices.DeleteFunc(left, func(z zone) bool { return len(z.members) == round+1 })
	}
	return o.dealt
}
