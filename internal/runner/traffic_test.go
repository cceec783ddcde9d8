package runner

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/sweep"
)

func TestAffinityKeepsTrafficClose(t *testing.T) {
	crossing := map[string]float64{}
	for _, o := range runBuiltIn(t, sweep.Schedworker, "traffic", 63, 300) {
		if o.Traffic == nil || len(o.Traffic.Calls) != 3 || len(o.Traffic.Added) != 3 || o.Traffic.NoEndpoint != 0 {
			t.Fatalf("%s: traffic %+v, warnings %q", o.Config, o.Traffic, o.Warnings)
		}
		// The databases are all in one zone, so the API server's list of pods gives the answer too.
		away := 0
		for _, pod := range o.pods {
			if pod.Labels["app"] == "api" && o.nodes[pod.Spec.NodeName].Labels[corev1.LabelTopologyZone] != "zone-a" {
				away++
			}
		}
		if db := o.Traffic.Calls[2]; db.Callers != 100 || db.Endpoints != 3 || db.SameNode != 0 || math.Abs(db.CrossZone-float64(away)/100) > 1e-9 {
			t.Errorf("%s: %+v, with %d callers in other zones", o.Config, db, away)
		}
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
