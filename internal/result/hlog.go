package result

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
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

// trailingBlanks come from editors and pasting, and the library takes them for damage.
var trailingBlanks = regexp.MustCompile(`(?m)[ \t]+$`)

func decodeHistograms(text []byte) (Histograms, error) {
	histograms := Histograms{}
	log := hdrhistogram.NewHistogramLogReader(bytes.NewReader(trailingBlanks.ReplaceAll(text, nil)))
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
