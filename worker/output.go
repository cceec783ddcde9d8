package worker

import (
	"context"
	"log/slog"
	"sync"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiext"
)

// output hands the scheduler's decisions to the goroutines that write them.
type output struct {
	binder   *binder
	reporter *reporter
	evictor  *evictor
	recorder *recorder
}

// crew is what writing needs of a worker's life among others.
type crew struct {
	view    *podView
	check   *apiext.Check // nil for none
	metrics *metrics
}

func newOutput(api *client, log *slog.Logger, events bool, c crew) output {
	var recorder *recorder
	if events {
		recorder = newRecorder(api, log)
	}
	return output{newBinder(api, log, recorder, c), newReporter(api, log), newEvictor(api, log, recorder, c.view.standing), recorder}
}

func (o output) start(ctx context.Context, tasks *sync.WaitGroup) {
	o.binder.start(ctx, tasks)
	o.reporter.start(ctx, tasks)
	o.evictor.start(ctx, tasks)
	o.recorder.start(ctx, tasks)
}

func (o output) Bind(b *engine.Binding) {
	if b.Attempts > 1 {
		o.reporter.withdraw(b.Pod.UID)
	}
	o.binder.backlog.push(assignment{Binding: b})
}

func (o output) Report(failure engine.Failure) {
	o.reporter.submit(failure)
	o.recorder.record(failed(failure))
}

func (o output) Evict(e *engine.Eviction) {
	for _, pod := range e.Displaced {
		o.reporter.displace(pod)
	}
	o.evictor.backlog.push(e)
}
