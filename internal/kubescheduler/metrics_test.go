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
	if want := (Totals{Cycle: Timer{2.5, 1000}, Bind: Timer{3, 6}}); err != nil || totals != want {
		t.Fatalf("got %+v, %v", totals, err)
	}
	if mean, known := totals.Cycle.MeanMsSince(Timer{0.5, 500}); !known || mean != 4 {
		t.Errorf("the mean is %v ms", mean)
	}
	if _, known := totals.Bind.MeanMsSince(totals.Bind); known {
		t.Error("a mean of nothing")
	}
}

func TestNodesAreCountedOnlyByAFilterThatSawThemAll(t *testing.T) {
	const first = `scheduler_plugin_evaluation_total{extension_point="Filter",plugin="NodeUnschedulable",profile="a"} 300
scheduler_plugin_evaluation_total{extension_point="Filter",plugin="NodeUnschedulable",profile="b"} 200
scheduler_plugin_evaluation_total{extension_point="Score",plugin="ImageLocality",profile="a"} 900
scheduler_plugin_evaluation_total{extension_point="Filter",plugin="NodeAffinity",profile="a"} `
	for other, want := range map[string]float64{"120": 500, "501": 0} {
		if totals, err := parseTotals(strings.NewReader(first + other)); err != nil || totals.Filtered != want {
			t.Errorf("beside %s: %v nodes, %v", other, totals.Filtered, err)
		}
	}
}
