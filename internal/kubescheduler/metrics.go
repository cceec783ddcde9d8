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
	lines := bufio.NewScanner(metrics)
	for lines.Scan() {
		line := lines.Text()
		if rest, is := strings.CutPrefix(line, "scheduler_scheduling_algorithm_duration_seconds"); is {
			totals.Cycle.add(rest)
		}
		if rest, is := strings.CutPrefix(line, "scheduler_framework_extension_point_duration_seconds"); is && strings.Contains(rest, `extension_point="Bind"`) {
			totals.Bind.add(rest)
		}
	}
	return totals, lines.Err()
}

// add takes a histogram's line from its suffix on.
func (t *Timer) add(sample string) {
	value, err := strconv.ParseFloat(sample[strings.LastIndexByte(sample, ' ')+1:], 64)
	switch {
	case err != nil:
	case strings.HasPrefix(sample, "_sum"):
		t.Seconds += value
	case strings.HasPrefix(sample, "_count"):
		t.Count += value
	}
}
