package kubescheduler

import (
	"strings"
	"testing"
)

func TestTotalsAddUpProfilesAndPassOverBuckets(t *testing.T) {
	totals, err := parseTotals(strings.NewReader(`# TYPE scheduler_scheduling_algorithm_duration_seconds histogram
scheduler_scheduling_algorithm_duration_seconds_bucket{le="0.001"} 7
scheduler_scheduling_algorithm_duration_seconds_sum 2.5
scheduler_scheduling_algorithm_duration_seconds_count 1e+03
scheduler_framework_extension_point_duration_seconds_sum{extension_point="Bind",profile="a",status="Success"} 1
scheduler_framework_extension_point_duration_seconds_sum{extension_point="Bind",profile="b c",status="Success"} 2
scheduler_framework_extension_point_duration_seconds_sum{extension_point="PreBind",profile="a",status="Success"} 40
scheduler_framework_extension_point_duration_seconds_count{extension_point="Bind",profile="a",status="Success"} 6
`))
	if want := (Totals{Timer{2.5, 1000}, Timer{3, 6}}); err != nil || totals != want {
		t.Fatalf("got %+v, %v", totals, err)
	}
	if mean, known := totals.Cycle.MeanMsSince(Timer{0.5, 500}); !known || mean != 4 {
		t.Errorf("the mean is %v ms", mean)
	}
	if _, known := totals.Bind.MeanMsSince(totals.Bind); known {
		t.Error("a mean of nothing")
	}
}
