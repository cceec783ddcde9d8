package measure

import (
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

var stageNames = [...]result.Series{result.Transport, result.Creation, result.Queue, result.Cycle, result.Bind}

// moments returns where a bound pod's stages begin and end on the ledger's
// clock. Other processes stamp wall time; what they left out is negative.
func (l *Ledger) moments(t *trace) [len(stageNames) + 1]time.Duration {
	at := func(unixMicro int64) time.Duration {
		if unixMicro == 0 {
			return -1
		}
		return time.UnixMicro(unixMicro).Sub(l.started)
	}
	s := t.stamps
	return [...]time.Duration{t.intended, at(s.Received), at(s.Queued), at(s.CycleStart), at(s.CycleEnd), t.bound}
}

func (f *figures) stages() {
	var totals [len(stageNames)]float64
	var examined, stamped int64
	for i := range f.traces {
		t := &f.traces[i]
		if t.state != bound {
			continue
		}
		moments := f.ledger.moments(t)
		for stage, name := range stageNames {
			// A stamp outside the pod's own span comes from a clock that jumped.
			if from, to := moments[stage], moments[stage+1]; t.intended <= from && from <= to && to <= t.bound {
				f.record(f.histogram(name), to-from)
				totals[stage] += milliseconds(to - from)
			}
		}
		if t.stamps.Attempts > 0 {
			examined, stamped = examined+t.stamps.Examined, stamped+1
			f.cell.Retries += int(t.stamps.Attempts) - 1
		}
	}
	for stage, name := range stageNames {
		if h := f.histograms[name]; h != nil && h.TotalCount() > 0 {
			samples := float64(h.TotalCount())
			f.cell.Stages = append(f.cell.Stages, result.Stage{
				Name: name, LatencyMs: *result.Summarize(h, 0), MeanMs: totals[stage] / samples, Coverage: samples / float64(f.cell.Pods.Bound),
			})
		}
	}
	if stamped > 0 {
		f.cell.NodesExamined = new(float64(examined) / float64(stamped))
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
