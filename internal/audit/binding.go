package audit

import "github.com/podstorm/podstorm/internal/keyspace"

const missingNode kind = "missing node"

// binding is a pod that has just been bound, and one state of its node that
// the scheduler may have decided on. The pod takes no room yet.
type binding struct {
	pod   *pod
	state *nodeState
}

// constraint is a hard rule of scheduling.
type constraint struct {
	broken kind
	// objection says why no correct scheduler makes the binding, or is empty.
	objection func(binding) string
}

// constraints each have a file of their own. A binding is reported for the first that it breaks.
var constraints = []constraint{
	{cordonedNode, cordonObjection},
	{untoleratedTaint, taintObjection},
	{unmatchedSelector, selectorObjection},
	{unmatchedAffinity, affinityObjection},
	{overCapacity, capacityObjection},
}

// judge clears a binding if one state of the node meets all constraints at
// once. Otherwise it reports the state that came nearest, so as not to blame a
// cordon that the binding merely raced.
func (r *replay) judge(key keyspace.ObjectKey, p *pod) (cleared bool) {
	if r.incomplete {
		return false
	}
	broken, reason, mostMet := missingNode, "it did not exist while the pod was pending", -1
	for state := range p.node.statesWhilePending(p) {
		met, objection := binding{p, state}.firstObjection()
		if objection == "" {
			return true
		}
		if met > mostMet {
			broken, reason, mostMet = constraints[met].broken, objection, met
		}
	}
	r.add(broken, "version %d binds %s to %s, but %s", p.arrived, key, p.node.name, reason)
	return false
}

// firstObjection also says how many constraints were met before it.
func (b binding) firstObjection() (met int, objection string) {
	for i, c := range constraints {
		if objection := c.objection(b); objection != "" {
			return i, objection
		}
	}
	return len(constraints), ""
}
