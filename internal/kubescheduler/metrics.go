package kubescheduler

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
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
	byPlugin := map[string]float64{}
	lines := bufio.NewScanner(metrics)
	for lines.Scan() {
		line := lines.Text()
		if rest, is := strings.CutPrefix(line, "scheduler_scheduling_algorithm_duration_seconds"); is {
			totals.Cycle.add(rest)
		}
		if rest, is := strings.CutPrefix(line, "scheduler_framework_extension_point_duration_seconds"); is && strings.Contains(rest, `extension_point="Bind"`) {
			totals.Bind.add(rest)
		}
		if rest, is := strings.CutPrefix(line, `scheduler_plugin_evaluation_total{extension_point="Filter",plugin="`); is {
			plugin, _, _ := strings.Cut(rest, `"`)
			count, _ := valueOf(rest) // It is zero if it cannot be read.
			byPlugin[plugin] += count
		}
	}
	// This filter is never skipped, so it sees every node unless another comes before it and refuses some.
	totals.Filtered = byPlugin["NodeUnschedulable"]
	for _, count := range byPlugin {
		if count > totals.Filtered {
			totals.Filtered = 0
		}
	}
	return totals, lines.Err()
}

func valueOf(sample string) (float64, error) {
	return strconv.ParseFloat(sample[strings.LastIndexByte(sample, ' ')+1:], 64)
}

// add takes a histogram's line from its suffix on.
func (t *Timer) add(sample string) {
	value, err := valueOf(sample)
	switch {
	case err != nil:
	case strings.HasPrefix(sample, "_sum"):
		t.Seconds += value
	case strings.HasPrefix(sample, "_count"):
		t.Count += value
	}
}
