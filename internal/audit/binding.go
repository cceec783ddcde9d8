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
// once. Otherwise it reports what was wrong with the newest.
func (r *replay) judge(key keyspace.ObjectKey, p *pod) (cleared bool) {
	if r.incomplete {
		return false
	}
	charge := Finding{missingNode, "it did not exist while the pod was pending"}
	for state := range p.node.statesWhilePending(p) {
		finding, broken := binding{p, state}.firstObjection()
		if !broken {
			return true
		}
		if charge.kind == missingNode {
			charge = finding
		}
	}
	r.add(charge.kind, "version %d binds %s to %s, but %s", p.arrived, key, p.node.name, charge.detail)
	return false
}

func (b binding) firstObjection() (finding Finding, broken bool) {
	for _, c := range constraints {
		if objection := c.objection(b); objection != "" {
			return Finding{c.broken, objection}, true
		}
	}
	return Finding{}, false
}
