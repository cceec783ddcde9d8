package generator

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestSharesCoverEachSlotOnce(t *testing.T) {
	for size := 1; size <= 7; size++ {
		var all []int
		for index := range size {
			all = slices.AppendSeq(all, Share{index, size}.slots(5, 10))
		}
		if slices.Sort(all); !slices.Equal(all, []int{5, 6, 7, 8, 9}) {
			t.Errorf("%d generators send %v", size, all)
		}
	}
}

func TestTheAlignedClockKeepsItsBestExchangeAndItsBoundHolds(t *testing.T) {
	const ms = time.Millisecond
	origin := time.Now()
	var clock alignedClock
	for _, e := range []struct{ asked, read, answered time.Duration }{{0, 40 * ms, 41 * ms}, {100 * ms, 100 * ms, 102 * ms}, {200 * ms, 201 * ms, 290 * ms}} {
		clock.align(origin.Add(e.asked), origin.Add(e.answered), e.read)
	}
	now, uncertainty := clock.read(origin.Add(time.Second))
	if off := (now - time.Second).Abs(); off > uncertainty || uncertainty > 2*ms {
		t.Errorf("off by %v, with a bound of %v; want that of the quickest exchange", off, uncertainty)
	}
}

// playFleet runs the first serving of size generators until fakeapi has every pod. It returns the schedule as the ledger has it.
func playFleet(t *testing.T, size, serving int) (schedule []time.Duration, account Account) {
	server, err := bus.Start(t.TempDir())
	must(t, err)
	defer server.Close()
	g, _ := unheardAt(t, server.URL(), 1000)
	js, err := bus.Access{URL: server.URL()}.Connect(t.Context())
	must(t, err)
	defer js.Conn().Close()
	api, err := fakeapi.Start(t.Context(), fakeapi.Options{})
	must(t, err)
	defer api.Close()
	fleet, err := NewFleet(g, js.Conn(), "test", size)
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	watch, err := measure.WatchPods(ctx, api.RESTConfig())
	must(t, err)
	var tasks, ready sync.WaitGroup
	background := func(task func() error) {
		tasks.Go(func() {
			if err := task(); err != nil && ctx.Err() == nil {
				t.Error(err)
			}
		})
	}
	ready.Add(serving)
	for index := range serving {
		background(func() error { return Serve(ctx, js, "test", g.Storm, Share{index, size}, ready.Done) })
	}
	ready.Wait()
	background(func() error { return watch.Run(ctx, g.Ledger.Observe) })
	background(func() error { return g.Carrier.(Bus).Stream.Consume(ctx, api) })
	// Without a stand-in, only the generators can have sent the pods.
	if serving < size {
		background(func() error { return fleet.Supervise(ctx) })
	}
	first, end := g.Storm.Warmup(), g.Storm.Len()
	fleet.due = first
	background(func() error { return fleet.Play(ctx, first, end) })
	for (g.Ledger.Tally().Pending < pods || !fleet.allAccountedFor(end)) && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	cancel()
	tasks.Wait()
	account, cell := fleet.Close(), result.Cell{Point: sweep.Point{Rate: 1000}}
	if g.Ledger.Fill(&cell); cell.Pods != (result.Pods{Offered: pods, Pending: pods}) || cell.GeneratorLagMs == nil || cell.GeneratorLagMs.Samples != pods {
		t.Fatalf("%d of %d generators: pods %+v, lag %+v", serving, size, cell.Pods, cell.GeneratorLagMs)
	}
	for slot := first; slot < end; slot++ {
		schedule = append(schedule, g.Ledger.Intended(slot)-g.Ledger.Intended(first))
	}
	return schedule, account
}

func TestTheOfferedLoadDoesNotDependOnTheNumberOfGenerators(t *testing.T) {
	one, _ := playFleet(t, 1, 1)
	three, account := playFleet(t, 3, 3)
	if !slices.Equal(one, three) || account.StoodIn != 0 {
		t.Errorf("the schedules differ, or the coordinator sent pods: %+v", account)
	}
}

func TestTheCoordinatorStandsInForASilentGenerator(t *testing.T) {
	if _, account := playFleet(t, 3, 2); account.StoodIn < pods/3 {
		t.Errorf("%+v, want a third of %d pods", account, pods)
	}
}
