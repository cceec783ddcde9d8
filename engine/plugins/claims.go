package plugins

import (
	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var (
	claimsUnsupported = engine.Unresolvable("dynamic resource allocation (spec.resourceClaims) is not supported by this scheduler")
	nothingToFree     = engine.Unschedulable("no new claims to deallocate")
	noRemedy          = engine.Unresolvable()
)

// dynamicResources refuses pods with resource claims, which would otherwise be placed as if they had none.
type dynamicResources struct{}

func newDynamicResources(*cluster.Cluster) engine.Plugin { return dynamicResources{} }

func (dynamicResources) Name() string { return DynamicResources }

func (dynamicResources) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	if hasClaims(pod) {
		return nil, claimsUnsupported
	}
	return nil, engine.Skip()
}

func (dynamicResources) PostFilter(pod *cluster.Pod, _ *engine.Diagnosis) (string, *engine.Status) {
	if hasClaims(pod) {
		return "", noRemedy
	}
	return "", nothingToFree
}

func hasClaims(pod *cluster.Pod) bool { return len(pod.Object.Spec.ResourceClaims) > 0 }

// WakesOn names no event, since none cures the refusal.
func (dynamicResources) WakesOn() engine.EventKind { return 0 }

func (dynamicResources) Helps(*cluster.Pod, engine.Event) bool { return false }
