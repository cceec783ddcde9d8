package measure

import (
	"slices"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/result"
)

func TestStagesBetweenTwoClocksAreLeftOut(t *testing.T) {
	// A small offset still fits the pod's span, and a large one must not cost the stages within one clock.
	for _, offset := range []time.Duration{time.Millisecond, -time.Hour} {
		l := &Ledger{started: time.Now()}
		l.StampedBy(Clocks{Scheduler: "another host"})
		stamp := func(ms, offset time.Duration) int64 { return l.started.Add(ms*time.Millisecond + offset).UnixMicro() }
		pod := trace{state: bound, bound: 50 * time.Millisecond, stamps: apiext.Stamps{
			Received: stamp(5, 0), Queued: stamp(10, offset), CycleStart: stamp(20, offset), CycleEnd: stamp(30, offset),
		}}
		f := &figures{ledger: l, traces: []trace{pod}, cell: &result.Cell{Pods: result.Pods{Bound: 1}}, histograms: result.Histograms{}}
		f.stages()
		var names []result.Series
		for _, stage := range f.cell.Stages {
			names = append(names, stage.Name)
		}
		if !slices.Equal(names, []result.Series{result.Transport, result.Queue, result.Cycle}) {
			t.Errorf("with an offset of %v, the stages are %q", offset, names)
		}
	}
}
