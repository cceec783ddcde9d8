package measure

import (
	"math"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

const unstamped time.Duration = math.MinInt64

var stageNames = [...]result.Series{result.Transport, result.Creation, result.Queue, result.Cycle, result.Bind}

// Clocks name the wall clocks that stamp a pod. An empty name is the coordinator's own.
type Clocks struct{ API, Scheduler string }

// StampedBy leaves out the stages that begin on one clock and end on another.
func (l *Ledger) StampedBy(clocks Clocks) { l.clocks = clocks }

// moments returns where a bound pod's stages begin and end on the ledger's
// clock. Other processes stamp wall time; what they left out is unstamped.
func (l *Ledger) moments(t *trace) [len(stageNames) + 1]time.Duration {
	at := func(unixMicro int64) time.Duration {
		if unixMicro == 0 {
			return unstamped
		}
		return time.UnixMicro(unixMicro).Sub(l.started)
	}
	s := t.stamps
	return [...]time.Duration{t.intended, at(s.Received), at(s.Queued), at(s.CycleStart), at(s.CycleEnd), t.bound}
}

func (f *figures) stages() {
	var totals [len(stageNames)]float64
	var examined, stamped int64
	c := f.ledger.clocks
	clocks := [len(stageNames) + 1]string{"", c.API, c.Scheduler, c.Scheduler, c.Scheduler, ""}
	for i := range f.traces {
		t := &f.traces[i]
		if t.state != bound {
			continue
		}
		moments := f.ledger.moments(t)
		for stage, name := range stageNames {
			from, to := moments[stage], moments[stage+1]
			if clocks[stage] != clocks[stage+1] || from == unstamped || to < from {
				continue
			}
			// A stage that does not fit the pod's own span comes from a clock that jumped.
			if t.intended <= from && to <= t.bound || clocks[stage] != "" && to-from <= t.bound-t.intended {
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
