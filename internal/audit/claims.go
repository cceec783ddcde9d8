package audit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	unboundClaim      kind = "unbound claim"
	volumeTakenTwice  kind = "volume bound twice"
	unreachableVolume kind = "unmatched volume affinity"
	wrongVolumeZone   kind = "unmatched volume zone"
	claimInUse        kind = "claim in use"
)

func unboundObjection(b binding) string {
	w := b.pod.window()
	for _, c := range b.pod.claims {
		if !c.states.ever(w, func(state *claimState) bool { return !state.deleting }) {
			return fmt.Sprintf("%s is missing or being deleted", c.key)
		}
		if !b.everBoundTo(c, func(*volumeState) bool { return true }) {
			return fmt.Sprintf("%s is not bound to a volume that exists", c.key)
		}
	}
	return ""
}

// everBoundTo says whether, while the pod was pending, the claim had a volume that passes the test.
func (b binding) everBoundTo(c *claim, test func(*volumeState) bool) bool {
	w := b.pod.window()
	return c.states.ever(w, func(state *claimState) bool { return entry(b.storage.volumes, state.volume).ever(w, test) })
}

func takenObjection(b binding) string {
	for _, c := range b.pod.claims {
		if c.robbed != nil {
			return fmt.Sprintf("%s was given the volume of %s", c.key, c.robbed.key)
		}
	}
	return ""
}

// reachObjection takes any state of the node, because a new volume is checked later than the rest.
func reachObjection(b binding) string {
	for _, c := range b.pod.claims {
		reachable := b.everBoundTo(c, func(volume *volumeState) bool {
			// A volume's terms are held against the labels alone.
			return b.pod.node.states.ever(b.pod.window(), func(state *nodeState) bool { return admits(volume.affinity, "", state) })
		})
		if !reachable {
			return fmt.Sprintf("it does not match the node affinity of the volume of %s", c.key)
		}
	}
	return ""
}

func soleUserObjection(b binding) string {
	w := b.pod.window()
	// A scheduler overlooks the pods of a node that is gone, and either pod may have been decided last.
	visible := func(p *pod) bool { return p.node.states.throughout(w, func(*nodeState) bool { return true }) }
	for _, c := range b.pod.namedClaims() {
		if c.states.latest() == nil || c.states.ever(w, func(state *claimState) bool { return !state.onePod }) {
			continue
		}
		c.users = slices.DeleteFunc(c.users, func(user *pod) bool { return !user.takesRoom() })
		for _, user := range c.users {
			if b.pod.meets(user, restrictionFilter) && visible(user) && visible(b.pod) {
				return fmt.Sprintf("%s is ReadWriteOncePod, and %s uses it", c.key, user.key)
			}
		}
	}
	return ""
}

// zoneLabel is a volume's zones or regions.
type zoneLabel struct {
	key    string
	values []string
}

// currentZoneKeys maps each label that places a volume to its present-day name.
var currentZoneKeys = map[string]string{
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

func zoneLabelsOf(labels map[string]string) (zones []zoneLabel) {
	for key := range currentZoneKeys {
		// A label that is missing or malformed places the volume nowhere.
		if values := strings.Split(labels[key], "__"); !slices.Contains(values, "") {
			zones = append(zones, zoneLabel{key, values})
		}
	}
	return zones
}

func zoneObjection(b binding) string {
	if len(b.pod.claims) == 0 || !hasZone(b.state) {
		return ""
	}
	w := b.pod.window()
	// Zone labels play no part in choosing a volume for a claim that waits for its pod.
	waits := func(state *claimState) bool {
		return state.volume == "" && entry(b.storage.classes, state.class).ever(w, func(class *classState) bool { return class.waitsForPod })
	}
	near := func(volume *volumeState) bool { return volume.inZoneOf(b.state) }
	far := func(volume *volumeState) bool { return !near(volume) }
	for _, c := range b.pod.claims {
		if b.everBoundTo(c, far) && !b.everBoundTo(c, near) && !c.states.ever(w, waits) {
			return fmt.Sprintf("the volume of %s is in another zone or region", c.key)
		}
	}
	return ""
}

func hasZone(state *nodeState) bool {
	for key := range currentZoneKeys {
		if _, labelled := state.labels[key]; labelled {
			return true
		}
	}
	return false
}

func (v *volumeState) inZoneOf(state *nodeState) bool {
	for _, zone := range v.zones {
		value, labelled := state.labels[zone.key]
		if !labelled {
			value = state.labels[currentZoneKeys[zone.key]]
		}
		if !slices.Contains(zone.values, value) {
			return false
		}
	}
	return true
}
