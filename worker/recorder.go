package worker

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/pause"
)

const (
	maxWaitingEvents = 100_000
	eventSenders     = 16
)

// recorder writes events, and drops what the API server cannot take. A nil recorder writes none.
type recorder struct {
	api     *client
	log     *slog.Logger
	host    string
	backlog *backlog[notice]
	repeats repeats

	overflow atomic.Int64
	// refused and refusal count and explain the writes that failed since the last warning.
	refused atomic.Int64
	refusal atomic.Pointer[error]
}

func newRecorder(api *client, log *slog.Logger) *recorder {
	host, _ := os.Hostname() // it only labels the events
	return &recorder{api: api, log: log, host: host, backlog: newBacklog[notice](), repeats: repeats{}}
}

func (r *recorder) record(n notice) {
	if r == nil {
		return
	}
	if n.at = time.Now(); !r.backlog.pushWithin(maxWaitingEvents, n) {
		r.overflow.Add(1)
	}
}

func (r *recorder) start(ctx context.Context, tasks *sync.WaitGroup) {
	if r != nil {
		tasks.Go(func() { r.write(ctx) })
		tasks.Go(func() { r.warn(ctx) })
	}
}

// write takes one round of events at a time, so that a series is never updated before it is created.
func (r *recorder) write(ctx context.Context) {
	sweep := time.NewTicker(time.Minute)
	defer sweep.Stop()
	for {
		select {
		case <-r.backlog.ready:
			fresh, due := r.repeats.fold(r.backlog.take(apiext.MaxBatch))
			r.create(ctx, fresh)
			r.update(ctx, due)
		case now := <-sweep.C:
			r.update(ctx, r.repeats.sweep(now))
		case <-ctx.Done():
			return
		}
	}
}

// warn is apart from write, which stalls just when there is most to say.
func (r *recorder) warn(ctx context.Context) {
	for running := true; running; {
		running = pause.For(ctx, time.Second) == nil
		if n := r.overflow.Swap(0); n > 0 {
			r.log.Warn("dropped events: the API server is not keeping up", "events", n, "backlog", maxWaitingEvents)
		}
		if n := r.refused.Swap(0); n > 0 {
			r.log.Warn("dropped events: cannot write them", "events", n, "error", *r.refusal.Load())
		}
	}
	if n := len(r.backlog.take(maxWaitingEvents)); n > 0 {
		r.log.Warn("dropped events: stopped before they were written", "events", n)
	}
}

// check takes AlreadyExists for the success of an earlier try.
func (r *recorder) check(ctx context.Context, events int, err error) {
	if err != nil && ctx.Err() == nil && !apierrors.IsAlreadyExists(err) {
		r.refusal.Store(&err)
		r.refused.Add(int64(events))
	}
}

func (r *recorder) create(ctx context.Context, notices []notice) {
	events := make([]eventsv1.Event, len(notices))
	for i, n := range notices {
		events[i] = n.event(r.host)
	}
	if len(events) == 0 || !r.api.eventBatches {
		r.sendEach(ctx, len(events), func(ctx context.Context, i int) error { return r.post(ctx, &events[i]) })
		return
	}
	r.check(ctx, len(events), persist(ctx, func(ctx context.Context) error {
		request := r.api.events.RESTClient().Post().AbsPath(apiext.EventBatchPath).Body(&eventsv1.EventList{Items: events})
		outcomes, err := doBatch(ctx, request, len(events))
		for _, outcome := range outcomes {
			r.check(ctx, 1, outcome)
		}
		return err
	}))
}

func (r *recorder) post(ctx context.Context, event *eventsv1.Event) error {
	_, err := r.api.events.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
	return err
}

func (r *recorder) update(ctx context.Context, due []series) {
	latest := make(map[notice]int32, len(due)) // two counts of one series would race
	for _, s := range due {
		latest[s.first] = s.count
	}
	r.sendEach(ctx, len(due), func(ctx context.Context, i int) error {
		if due[i].count != latest[due[i].first] {
			return nil
		}
		event := due[i].first.event(r.host)
		event.Series = &eventsv1.EventSeries{Count: due[i].count, LastObservedTime: metav1.NewMicroTime(due[i].last)}
		patch, err := json.Marshal(map[string]*eventsv1.EventSeries{"series": event.Series})
		if err != nil {
			return err
		}
		_, err = r.api.events.Events(event.Namespace).Patch(ctx, event.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
		if apierrors.IsNotFound(err) { // events expire
			return r.post(ctx, &event)
		}
		return err
	})
}

func (r *recorder) sendEach(ctx context.Context, n int, send func(ctx context.Context, i int) error) {
	var senders errgroup.Group
	senders.SetLimit(eventSenders)
	for i := range n {
		senders.Go(func() error {
			r.check(ctx, 1, persist(ctx, func(ctx context.Context) error { return send(ctx, i) }))
			return nil
		})
	}
	_ = senders.Wait() // none fails
}
