package audit

import "iter"

const (
	missingNode kind = "missing node"
	gatedPod    kind = "gated pod"
)

// binding is a pod that has just been bound, and one state of its node that
// the scheduler may have decided on. The pod takes no room yet.
type binding struct {
	pod     *pod
	state   *nodeState
	storage *storage
}

// constraint is a hard rule of scheduling that the history so far can settle.
type constraint struct {
	broken kind
	filter filter
	// objection says why no correct scheduler makes the binding, or is empty.
	objection func(binding) string
}

// constraints are in the order of judgement. A binding is reported for the first that it breaks.
var constraints = []constraint{
	{gatedPod, always, gateObjection},
	{cordonedNode, cordonFilter, cordonObjection},
	{untoleratedTaint, taintFilter, taintObjection},
	{unmatchedSelector, nodeAffinityFilter, selectorObjection},
	{unmatchedAffinity, nodeAffinityFilter, affinityObjection},
	{portConflict, portFilter, portObjection},
	{overCapacity, resourceFilter, capacityObjection},
	{diskConflict, restrictionFilter, diskObjection},
	{claimInUse, restrictionFilter, soleUserObjection},
	{overAttachLimit, attachFilter, attachObjection},
	{unboundClaim, claimFilter, unboundObjection},
	{volumeTakenTwice, claimFilter, takenObjection},
	{unreachableVolume, claimFilter, reachObjection},
	{wrongVolumeZone, volumeZoneFilter, zoneObjection},
	{missingTopology, spreadFilter, spreadKeyObjection},
	{missingTopology, podAffinityFilter, podAffinityKeyObjection},
}

// judge clears a binding if one state of the node meets all constraints at
// once. Otherwise it reports the state that came nearest, so as not to blame a
// cordon that the binding merely raced.
func (r *replay) judge(p *pod) (cleared bool) {
	if r.incomplete {
		return false
	}
	broken, reason, mostMet := missingNode, "it did not exist while the pod was pending", -1
	for state := range p.node.states.existing(p.window()) {
		met, objection := binding{p, state, r.storage}.firstObjection()
		if objection == "" {
			return true
		}
		if met > mostMet {
			broken, reason, mostMet = constraints[met].broken, objection, met
		}
	}
	r.accuse(p, broken, reason)
	return false
}

// firstObjection also says how many constraints were met before it.
func (b binding) firstObjection() (met int, objection string) {
	for i, c := range constraints {
		if !b.pod.obeys(c.filter) {
			continue
		}
		if objection := c.objection(b); objection != "" {
			return i, objection
		}
	}
	return len(constraints), ""
}

// neighbours yields the pods on the node that the filter certainly weighed together with this one.
func (b binding) neighbours(f filter) iter.Seq[*pod] {
	return func(yield func(*pod) bool) {
		for _, pods := range [][]*pod{b.pod.node.direct, b.pod.node.scheduled} {
			for _, other := range pods {
				if b.pod.meets(other, f) && !yield(other) {
					return
				}
			}
		}
	}
}

func gateObjection(b binding) string {
	if gates := b.pod.demand.gates; len(gates) > 0 {
		return "the pod still has the scheduling gate " + gates[0].Name
	}
	return ""
}
