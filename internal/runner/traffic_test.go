package runner

import (
	"math"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/sweep"
)

// everyPair has the shares of calls on one node, in one zone and across zones, from the API server's list of pods.
func (o outcome) everyPair(from, to string, nearestOnly bool) (shares [3]float64) {
	zone := func(pod corev1.Pod) string { return o.nodes[pod.Spec.NodeName].Labels[corev1.LabelTopologyZone] }
	of := func(app string) []corev1.Pod {
		return slices.DeleteFunc(slices.Clone(o.pods), func(pod corev1.Pod) bool { return pod.Labels["app"] != app })
	}
	callers, endpoints := of(from), of(to)
	for _, caller := range callers {
		var paths []int
		for _, endpoint := range endpoints {
			paths = append(paths, slices.Index([]bool{caller.Spec.NodeName == endpoint.Spec.NodeName, zone(caller) == zone(endpoint), true}, true))
		}
		if nearestOnly {
			paths = []int{slices.Min(paths)}
		}
		for _, path := range paths {
			shares[path] += 1 / float64(len(callers)*len(paths))
		}
	}
	return shares
}

func wantNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAffinityKeepsTrafficClose(t *testing.T) {
	crossing := map[string]float64{}
	for _, o := range runBuiltIn(t, sweep.Schedworker, "traffic", 63, 300) {
		if o.Traffic == nil || len(o.Traffic.Calls) != 3 || len(o.Traffic.Added) != 3 || o.Traffic.NoEndpoint != 0 {
			t.Fatalf("%s: traffic %+v, warnings %q", o.Config, o.Traffic, o.Warnings)
		}
		var all [3]float64
		for _, call := range o.Traffic.Calls {
			want := o.everyPair(call.From, call.To, call.To == "cache")
			wantNear(t, o.Config+" "+call.To, []float64{call.SameNode, call.SameZone, call.CrossZone}, want[:])
			for path, share := range want {
				all[path] += share * map[string]float64{"cache": 4, "api": 1, "db": 3}[call.To] / 8
			}
		}
		overlay, ms := o.Traffic.Added[1], 0.04*all[0]+0.25*all[1]+1.1*all[2]
		wantNear(t, o.Config, []float64{o.Traffic.SameNode, o.Traffic.SameZone, o.Traffic.CrossZone, overlay.MeanMs, *overlay.WithSidecarMs}, append(all[:], ms, ms+0.6))
		crossing[o.Config] = o.Traffic.CrossZone
	}
	if crossing["no-affinity"] < crossing["default"]+0.1 {
		t.Errorf("placement hardly changes the share of calls that cross zones: %v", crossing)
	}
}

func TestEachKindOfPodCalls(t *testing.T) {
	calls := runBuiltIn(t, sweep.Schedworker, "testdata/callers.yaml", 0, 0)[0].Traffic.Calls
	if calls[0].Callers != 3 || calls[1].Callers != 4 || calls[2].Callers != 7 || math.Abs(calls[0].NoEndpoint-2.0/3) > 1e-9 {
		t.Errorf("got %+v", calls)
	}
}
