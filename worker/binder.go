package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/pause"
)

// plainSenders is how many plain Bindings are in flight. Batches go one at
// a time, which keeps them in order and lets the next one fill meanwhile.
const plainSenders = 64

// binder makes the scheduler's bindings.
//
// Reporting a failure frees the pod's room. If the binding had in fact been
// committed, another pod could take that room before the watch shows it. So
// a binding of unknown outcome is sent again until the server's answer is
// certain, and its pod stays assumed meanwhile.
type binder struct {
	api      *client
	log      *slog.Logger
	recorder *recorder
	backlog  *backlog[assignment]
	setbacks *backlog[setback]
	crew
}

type assignment struct {
	*engine.Binding
	// doubtful marks one that an earlier request may have committed.
	doubtful bool
}

// sender posts bindings. It returns an error for each, or one for the whole request.
type sender func(context.Context, []assignment) ([]error, error)

func newBinder(api *client, log *slog.Logger, recorder *recorder, c crew) *binder {
	return &binder{api: api, log: log, recorder: recorder, backlog: newBacklog[assignment](), setbacks: newBacklog[setback](), crew: c}
}

func (b *binder) start(ctx context.Context, tasks *sync.WaitGroup) {
	senders, size, send := plainSenders, 1, b.api.postBinding
	if b.api.batches {
		senders, size, send = 1, apiext.MaxBatch, b.postBatch
	}
	tasks.Go(func() { b.setbacks.serve(ctx, apiext.MaxBatch, func(s []setback) { b.catchUp(ctx, s) }) })
	for range senders {
		tasks.Go(func() {
			b.backlog.serve(ctx, size, func(batch []assignment) { b.deliver(ctx, send, batch) })
		})
	}
}

func (b *binder) postBatch(ctx context.Context, batch []assignment) ([]error, error) {
	if b.check != nil {
		b.check.Since = b.view.firstList.Load()
	}
	return b.api.postBatch(ctx, batch, b.check)
}

// deliver repeats a request that gets no verdict, which holds back the later ones.
func (b *binder) deliver(ctx context.Context, send sender, batch []assignment) {
	for delay := minPause; ; delay = min(2*delay, maxPause) {
		if !b.api.checks && !b.view.standing.leads(ctx) { // nothing would stop it from overfilling the new leader's nodes
			for _, a := range batch {
				a.Conflict()
			}
			return
		}
		outcomes, err := send(ctx, batch)
		if err == nil || isFinal(err) {
			for i, a := range batch {
				if outcomes != nil {
					err = outcomes[i]
				}
				b.settle(ctx, a, err)
			}
			return
		}
		if ctx.Err() != nil {
			return
		}
		if delay == minPause {
			b.log.Warn("binding got no answer; sending it again", "pods", len(batch), "error", err)
		}
		for i := range batch {
			batch[i].doubtful = true
		}
		if pause.For(ctx, retryAfter(err, delay)) != nil {
			return
		}
	}
}

func (b *binder) settle(ctx context.Context, a assignment, err error) {
	certain := err == nil || isFinal(err)
	if err != nil && certain && a.doubtful {
		// The refusal may be due to the earlier request's success.
		var bound bool
		if bound, certain = b.lookUp(ctx, a); bound {
			err = nil
		}
	}
	if !certain {
		// One pod that keeps failing, in a webhook say, must not hold back the others.
		b.log.Warn("binding failed; sending it again", "pod", a.Pod.Namespace+"/"+a.Pod.Name, "error", err)
		b.backlog.pushAfter(maxPause, assignment{a.Binding, true})
		return
	}
	if conflict, ok := errors.AsType[*conflictError](err); ok {
		b.refused(a, conflict)
		return
	}
	if err == nil {
		b.metrics.bindings.Inc()
		b.recorder.record(scheduled(a.Binding))
	}
	a.Done(err)
}

func (b *binder) lookUp(ctx context.Context, a assignment) (bound, known bool) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	pod, err := b.api.Pods(a.Pod.Namespace).Get(ctx, a.Pod.Name, metav1.GetOptions{})
	if err != nil {
		return false, apierrors.IsNotFound(err)
	}
	return pod.UID == a.Pod.UID && pod.Spec.NodeName == a.Node, true
}
