package result

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// encodeHistograms writes HdrHistogram's log format: a tagged interval per
// series, in nanoseconds, which makes the max column milliseconds.
func encodeHistograms(cell Cell, histograms Histograms) ([]byte, error) {
	startMs := max(0, cell.Started.UnixMilli())
	// The library's header drops fractions of a second, so the intervals carry them.
	baseMs := startMs - startMs%1000

	var out bytes.Buffer
	log := hdrhistogram.NewHistogramLogWriter(&out)
	log.SetBaseTime(baseMs)
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputStartTime(baseMs), log.OutputBaseTime(baseMs), log.OutputLegend())
	for _, series := range slices.Sorted(maps.Keys(histograms)) {
		if histograms[series] == nil {
			continue
		}
		h := histograms[series].Clone()
		h.SetTag(string(series))
		h.SetStartTimeMs(startMs)
		h.SetEndTimeMs(startMs + int64(math.Ceil(cell.Seconds*1000)))
		err = errors.Join(err, log.OutputIntervalHistogram(h))
	}
	return out.Bytes(), err
}

func decodeHistograms(text []byte) (Histograms, error) {
	histograms := Histograms{}
	log := hdrhistogram.NewHistogramLogReader(bytes.NewReader(text))
	for {
		h, err := log.NextIntervalHistogram()
		if err != nil {
			return nil, fmt.Errorf("histogram %d is cut short or damaged (%w)", len(histograms)+1, err)
		}
		if h == nil {
			return histograms, nil
		}
		series := Series(h.Tag())
		if histograms[series] != nil {
			return nil, fmt.Errorf("two histograms are tagged %q", series)
		}
		histograms[series] = h
	}
}

// checkHistograms compares sample counts with the cell's summaries. The log
// has no end marker, so nothing else reveals one that lost whole lines.
func (c Cell) checkHistograms(histograms Histograms) error {
	summaries := map[Series]*Latency{EndToEnd: c.LatencyMs}
	for _, stage := range c.Stages {
		summaries[stage.Name] = &stage.LatencyMs
	}
	for _, series := range slices.Sorted(maps.Keys(summaries)) {
		var got, want int64
		if h := histograms[series]; h != nil {
			got = h.TotalCount()
		}
		if summary := summaries[series]; summary != nil {
			want = summary.Samples - summary.NeverBound
		}
		if got != want {
			return fmt.Errorf("the %q histogram has %d samples where %s counts %d", series, got, cellFile, want)
		}
	}
	return nil
}
