package kubescheduler

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/podstorm/podstorm/internal/promtext"
)

// Totals are running sums from the scheduler's own metrics.
type Totals struct {
	// Cycle covers filtering, scoring and preemption, in failed attempts too.
	Cycle Timer
	// Bind covers the request that binds a pod, with any wait for the client limit.
	Bind Timer
	// Filtered counts the nodes that the filters were run on, or is zero if that cannot be told.
	Filtered float64
}

// Timer adds up durations.
type Timer struct{ Seconds, Count float64 }

// MeanMsSince is the mean of what was added after earlier, if anything was.
func (t Timer) MeanMsSince(earlier Timer) (mean float64, known bool) {
	if t.Count <= earlier.Count {
		return 0, false
	}
	return 1000 * (t.Seconds - earlier.Seconds) / (t.Count - earlier.Count), true
}

// Totals asks the running scheduler.
func (i *Instance) Totals(ctx context.Context) (Totals, error) {
	response, err := i.get(ctx, "/metrics")
	if err != nil {
		return Totals{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Totals{}, fmt.Errorf("/metrics answers %s", response.Status)
	}
	return parseTotals(response.Body)
}

func parseTotals(metrics io.Reader) (totals Totals, err error) {
	text, err := io.ReadAll(metrics)
	byPlugin := map[string]float64{}
	for series, value := range promtext.Samples(string(text)) {
		if rest, is := strings.CutPrefix(series, "scheduler_scheduling_algorithm_duration_seconds"); is {
			totals.Cycle.add(rest, value)
		}
		if rest, is := strings.CutPrefix(series, "scheduler_framework_extension_point_duration_seconds"); is && strings.Contains(rest, `extension_point="Bind"`) {
			totals.Bind.add(rest, value)
		}
		if rest, is := strings.CutPrefix(series, `scheduler_plugin_evaluation_total{extension_point="Filter",plugin="`); is {
			plugin, _, _ := strings.Cut(rest, `"`)
			byPlugin[plugin] += value
		}
	}
	// This filter is never skipped, so it sees every node unless another comes before it and refuses some.
	totals.Filtered = byPlugin["NodeUnschedulable"]
	for _, count := range byPlugin {
		if count > totals.Filtered {
			totals.Filtered = 0
		}
	}
	return totals, err
}

// add takes a histogram's series from its suffix on.
func (t *Timer) add(suffix string, value float64) {
	switch {
	case strings.HasPrefix(suffix, "_sum"):
		t.Seconds += value
	case strings.HasPrefix(suffix, "_count"):
		t.Count += value
	}
}
