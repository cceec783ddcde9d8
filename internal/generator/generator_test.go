package generator

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
	"github.com/podstorm/podstorm/internal/sweep"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const pods, backlog = 300, 40

// unheard returns a generator on a real NATS from which nobody consumes.
func unheard(t *testing.T, rate sweep.Rate) (*Generator, jetstream.Stream) {
	server, err := bus.Start(t.TempDir())
	must(t, err)
	t.Cleanup(server.Close)
	return unheardAt(t, server.URL(), rate)
}

func unheardAt(t *testing.T, url string, rate sweep.Rate) (*Generator, jetstream.Stream) {
	js, err := bus.Access{URL: url}.Connect(t.Context())
	must(t, err)
	t.Cleanup(js.Conn().Close)
	stream, err := storm.Open(t.Context(), js, "test")
	must(t, err)
	raw, err := js.Stream(t.Context(), "test")
	must(t, err)

	p, err := profile.Load("basic", profile.Overrides{Pods: new(pods), Nodes: []int{10}, Rates: []sweep.Rate{rate}})
	must(t, err)
	p.Load.Backlog = backlog
	s, err := scenario.Build(p, p.Cells()[0])
	must(t, err)
	ledger := measure.NewLedger(s.Storm)
	return &Generator{Carrier: Bus{stream, s.Storm, ledger}, Storm: s.Storm, Ledger: ledger, Rate: rate}, raw
}

func TestAFixedRateIsOpenLoopAndNeverEarly(t *testing.T) {
	g, _ := unheard(t, 2000)
	must(t, g.offerOnSchedule(t.Context(), 0, pods))
	if elapsed, sent := g.Ledger.Now(), g.Ledger.Tally().Uncreated; sent != pods || elapsed < g.Storm.At(pods-1) {
		t.Errorf("sent %d pods in %v, want %d in %v or more", sent, elapsed, pods, g.Storm.At(pods-1))
	}
}

func TestRateMaxStopsAtTheBacklog(t *testing.T) {
	g, _ := unheard(t, sweep.Max)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := g.Play(ctx, 0, pods); !errors.Is(err, context.DeadlineExceeded) || g.Ledger.Tally().Uncreated != backlog {
		t.Errorf("%v after %+v, want it waiting after %d pods", err, g.Ledger.Tally(), backlog)
	}
}

func TestPodsThatTheBusLostAreSentAgain(t *testing.T) {
	g, raw := unheard(t, 2000)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, g.offerOnSchedule(ctx, 0, pods))
	for empty := false; !empty; {
		must(t, raw.Purge(ctx))
		var err error
		empty, err = g.Carrier.(Bus).Stream.Empty(ctx)
		must(t, err)
	}

	api, err := fakeapi.Start(ctx, fakeapi.Options{})
	must(t, err)
	defer api.Close()
	watch, err := measure.WatchPods(ctx, api.RESTConfig())
	must(t, err)
	var tasks errgroup.Group
	tasks.Go(func() error { return watch.Run(ctx, g.Ledger.Observe) })
	tasks.Go(func() error { return g.Carrier.(Bus).Stream.Consume(ctx, api) })
	tasks.Go(func() error { return g.Carrier.Deliver(ctx) })
	for g.Ledger.Tally().Pending < pods && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	cancel()
	if err := tasks.Wait(); err != nil || g.Ledger.Tally().Pending != pods {
		t.Errorf("%v with %+v, want all %d pods created", err, g.Ledger.Tally(), pods)
	}
}

// sendsAgain runs Deliver after a storm that nobody takes, and calls meanwhile until it publishes or the time is up.
func sendsAgain(t *testing.T, within time.Duration, meanwhile func(jetstream.JetStream, jetstream.Stream)) bool {
	server, err := bus.Start(t.TempDir())
	must(t, err)
	defer server.Close()
	g, raw := unheardAt(t, server.URL(), 2000)
	js, err := bus.Access{URL: server.URL()}.Connect(t.Context())
	must(t, err)
	defer js.Conn().Close()
	must(t, g.send(0, 1, g.Storm.At))
	for raw.CachedInfo().State.Msgs == 0 {
		raw, err = js.Stream(t.Context(), "test")
		must(t, err)
	}
	copies := make(chan *nats.Msg, pods)
	_, err = js.Conn().ChanSubscribe("test.create."+stormName, copies)
	must(t, err)
	meanwhile(js, raw)

	ctx, cancel := context.WithTimeout(t.Context(), within)
	var tasks errgroup.Group
	tasks.Go(func() error { return g.Carrier.Deliver(ctx) })
	for len(copies) == 0 && sleep(ctx, 20*time.Millisecond) == nil {
		meanwhile(js, raw)
	}
	cancel()
	must(t, tasks.Wait())
	return len(copies) > 0
}

func TestALostPodIsSentAgainThoughTheStreamIsNeverEmpty(t *testing.T) {
	t.Parallel()
	if !sendsAgain(t, 15*time.Second, func(js jetstream.JetStream, raw jetstream.Stream) {
		_, err := js.Publish(t.Context(), "test.create.later", nil)
		must(t, err)
		must(t, raw.Purge(t.Context(), jetstream.WithPurgeKeep(1)))
	}) {
		t.Error("the pod was not sent again")
	}
}

func TestAPodThatWaitsInTheStreamIsNotSentAgain(t *testing.T) {
	t.Parallel()
	if sendsAgain(t, 3500*time.Millisecond, func(jetstream.JetStream, jetstream.Stream) {}) {
		t.Error("a copy was added to the backlog")
	}
}
