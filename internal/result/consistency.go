package result

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// checkFigures refuses a cell that contradicts itself. An invalid cell may
// have been cut off anywhere, and none of its figures are used.
func (c Cell) checkFigures() error {
	if c.Valid != (len(c.InvalidBecause) == 0) {
		return fmt.Errorf(`"valid" is %t, but "invalidBecause" gives %d reasons`, c.Valid, len(c.InvalidBecause))
	}
	if !c.Valid {
		return nil
	}
	var timed int64
	if c.LatencyMs != nil {
		timed = c.LatencyMs.Samples - c.LatencyMs.NeverBound
	}
	var podsPerSecond float64
	if c.Seconds > 0 {
		podsPerSecond = float64(c.Pods.Bound) / c.Seconds
	}
	switch pods := c.Pods; {
	case c.Violations != 0 && !c.ExpectsViolations():
		return fmt.Errorf(`"valid" is true, but "violations" is %d`, c.Violations)
	case pods.Offered != pods.Bound+pods.Unschedulable+pods.Pending+pods.Lost:
		return fmt.Errorf(`"pods.offered" is %d, which is not the sum of the other counts`, pods.Offered)
	case timed != int64(pods.Bound):
		return fmt.Errorf(`"pods.bound" is %d, but "latencyMs" covers %d bound pods`, pods.Bound, timed)
	case !agree(c.PodsPerSecond, podsPerSecond):
		return fmt.Errorf(`"podsPerSecond" is %v, but "pods.bound" over "seconds" is %v`, c.PodsPerSecond, podsPerSecond)
	}
	return nil
}

// checkHistograms compares the cell's summaries with their histograms. Tables
// come from the one and JSON from the other, so they must not differ. The log
// has no end marker, so nothing else reveals one that lost whole lines.
func (c Cell) checkHistograms(histograms Histograms) error {
	summaries := map[Series]*Latency{EndToEnd: c.LatencyMs, Startup: c.StartupMs, Kubelet: c.KubeletMs}
	for _, stage := range c.Stages {
		summaries[stage.Name] = &stage.LatencyMs
	}
	for _, series := range slices.Sorted(maps.Keys(summaries)) {
		if err := checkSummary(summaries[series], histograms[series]); err != nil {
			return fmt.Errorf("the %q histogram %w", series, err)
		}
	}
	return nil
}

// checkSummary takes nil for a summary or a histogram without samples.
func checkSummary(stated *Latency, h *hdrhistogram.Histogram) error {
	var recorded, counted int64
	if h != nil {
		recorded = h.TotalCount()
	}
	if stated != nil {
		counted = stated.Samples - stated.NeverBound
	}
	if recorded != counted {
		return fmt.Errorf("has %d samples where %s counts %d", recorded, cellFile, counted)
	}
	if recorded == 0 {
		return nil
	}
	for _, figure := range []struct {
		key            string
		percentile, ms float64
	}{{"p50", 50, stated.P50}, {"p90", 90, stated.P90}, {"p99", 99, stated.P99}, {"p999", 99.9, stated.P999}, {"max", 100, stated.Max}} {
		if ms := PercentileMs(h, stated.NeverBound, figure.percentile); !agree(figure.ms, ms) {
			return fmt.Errorf("has a %q of %v ms where %s says %v", figure.key, ms, cellFile, figure.ms)
		}
	}
	return nil
}

// agree allows for a tool that saved the file with fewer digits.
func agree(stated, derived float64) bool { return math.Abs(stated-derived) <= derived/1000 }
