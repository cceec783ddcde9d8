package traffic

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/internal/result"
)

func routingOf(spec corev1.ServiceSpec) result.Routing {
	switch distribution := ptr.Deref(spec.TrafficDistribution, ""); {
	case spec.ClusterIP == corev1.ClusterIPNone:
		// No proxy is on the way: DNS names every endpoint.
		return result.AnyEndpoint
	case ptr.Deref(spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal:
		return result.OwnNodeOnly
	case distribution == corev1.ServiceTrafficDistributionPreferSameNode:
		return result.PreferNode
	case distribution != "":
		return result.PreferZone
	}
	return result.AnyEndpoint
}

// pathsOf needs no pairs of pods, since all callers on a node have the same choice.
func pathsOf(routing result.Routing, callers, endpoints perNode, zones map[string]string) (p result.Paths) {
	inZone, everywhere := map[string]int{}, 0
	for node, n := range endpoints {
		inZone[zones[node]] += n
		everywhere += n
	}
	// One endpoint without a zone turns the preference for zones off.
	byZone := routing != result.AnyEndpoint && inZone[""] == 0

	var all float64
	// In order, so that the sums round alike every time.
	for _, node := range slices.Sorted(maps.Keys(callers)) {
		here, near, choices := endpoints[node], inZone[zones[node]], everywhere
		switch {
		case routing == result.OwnNodeOnly, routing == result.PreferNode && here > 0:
			near, choices = here, here
		case byZone && near > 0:
			choices = near
		}
		pods := float64(callers[node])
		if all += pods; choices == 0 {
			p.NoEndpoint += pods
			continue
		}
		p.SameNode += pods * float64(here) / float64(choices)
		p.SameZone += pods * float64(near-here) / float64(choices)
		p.CrossZone += pods * float64(choices-near) / float64(choices)
	}
	all = max(1, all)
	return result.Paths{SameNode: p.SameNode / all, SameZone: p.SameZone / all, CrossZone: p.CrossZone / all, NoEndpoint: p.NoEndpoint / all}
}
