package metric

import (
	"math"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func TestDisruptionCombinesAsTheWorstRepeatAndCostsAsTheMean(t *testing.T) {
	settings, err := resulttest.Folder(t, resulttest.Sweep{Repeats: 3}.Run(), func(s *resulttest.Sample) {
		s.Move([]int{27, 15, 24}[s.Repeat])
		s.Call(0.2 * float64(s.Repeat))
		s.Moving.NodeHours = float64(s.Repeat)
	}).Settings()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{
		"lowestAvailability": 0.5, "rescheduleMax": 1500, "rescheduleP50": 800, "blockedDrains": 1, "abandonedDrains": 1, "finalSkew": 1,
		"nodeHours": 1, "timePending": 42_000, "crossZoneShare": 0.2, "crossNodeShare": 0.2, "noEndpointShare": 0.1,
	} {
		m, _ := Lookup(name)
		if r := m.OfSetting(settings[0]); r.State != Trusted || math.Abs(r.Value-want) > 1e-9 {
			t.Errorf("%s: got %+v, want %v", name, r, want)
		}
		// Neither a cluster that was not followed nor calls without a caller may pass for zero.
		if r := m.OfCell(result.Cell{Valid: true, Moving: &result.Moving{PrepareSeconds: 1}, Traffic: &result.Traffic{}}); r.State != Unmeasured {
			t.Errorf("%s of a cluster that stood still: %+v", name, r)
		}
	}
}

func TestLimitsOnAMovingClusterPointOneWay(t *testing.T) {
	for _, text := range []string{"lowestAvailability<90%", "rescheduleMax>5s", "nodeHours>1", "crossZoneShare>10%"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
