package kubescheduler

import (
	"fmt"
	"strings"
	"testing"
)

// FuzzTotals holds that any text is safe to read, and that comments and other series change no total.
func FuzzTotals(f *testing.F) {
	f.Add("scheduler_scheduling_algorithm_duration_seconds_sum x", uint32(5))
	f.Fuzz(func(t *testing.T, text string, count uint32) {
		_, _ = parseTotals(strings.NewReader(text))
		noise := strings.ReplaceAll(text[:min(len(text), 1000)], "\n", " ")
		metrics := fmt.Sprintf("# HELP %s\nother_%[1]s\nscheduler_scheduling_algorithm_duration_seconds_count %v\n", noise, float64(count))
		if got, err := parseTotals(strings.NewReader(metrics)); err != nil || got != (Totals{Cycle: Timer{Count: float64(count)}}) {
			t.Errorf("%q reads as %+v, %v", metrics, got, err)
		}
	})
}
