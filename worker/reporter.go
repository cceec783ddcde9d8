package worker

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
)

const reportSenders = 16

// reporter writes the PodScheduled=False condition and the nomination. A pod
// has at most one write under way, and a newer failure replaces one that is still waiting.
type reporter struct {
	api     *client
	log     *slog.Logger
	backlog *backlog[types.UID]

	mu sync.Mutex
	// latest has an entry for each pod that is in the backlog or being written; nil if withdrawn.
	// One without a Reason leaves the condition alone.
	latest map[types.UID]*engine.Failure
}

func newReporter(api *client, log *slog.Logger) *reporter {
	return &reporter{api: api, log: log, backlog: newBacklog[types.UID](), latest: map[types.UID]*engine.Failure{}}
}

func (r *reporter) start(ctx context.Context, tasks *sync.WaitGroup) {
	for range reportSenders {
		tasks.Go(func() { r.backlog.serve(ctx, 1, func(uids []types.UID) { r.report(ctx, uids[0]) }) })
	}
}

func (r *reporter) submit(failure engine.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	uid := failure.Pod.UID
	if earlier, underWay := r.latest[uid]; underWay {
		if earlier != nil {
			failure.Nomination = cmp.Or(failure.Nomination, earlier.Nomination)
		}
		r.latest[uid] = &failure
	} else if !shows(failure.Pod, &failure) {
		r.latest[uid] = &failure
		r.backlog.push(uid)
	}
}

// displace clears a nomination, even one that the watch has yet to show.
func (r *reporter) displace(pod *corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	failure := engine.Failure{Pod: pod}
	earlier, underWay := r.latest[pod.UID]
	if earlier != nil {
		failure = *earlier
	}
	failure.Nomination = new("")
	if r.latest[pod.UID] = &failure; !underWay {
		r.backlog.push(pod.UID)
	}
}

// withdraw drops the failure of a pod that has since been placed.
func (r *reporter) withdraw(uid types.UID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, underWay := r.latest[uid]; underWay {
		r.latest[uid] = nil
	}
}

func (r *reporter) report(ctx context.Context, uid types.UID) {
	r.mu.Lock()
	failure := r.latest[uid]
	r.mu.Unlock()

	var err error
	if failure != nil {
		err = r.write(ctx, failure)
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		r.log.Warn("cannot write the PodScheduled condition", "pod", failure.Pod.Namespace+"/"+failure.Pod.Name, "error", err)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.latest[uid] != failure:
		r.backlog.push(uid)
	case err != nil && (!isFinal(err) || apierrors.IsUnauthorized(err)):
		r.backlog.pushAfter(maxPause, uid)
	default:
		delete(r.latest, uid)
	}
}

// write patches only a version of the pod that it has seen unbound, so it can
// never mark a bound pod as unschedulable.
func (r *reporter) write(ctx context.Context, failure *engine.Failure) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	pod, pods := failure.Pod, r.api.reports.Pods(failure.Pod.Namespace)
	for {
		err := patchStatus(ctx, pods, pod, patchFor(pod, failure))
		if !apierrors.IsConflict(err) {
			return unlessGone(err)
		}
		if pod, err = pods.Get(ctx, pod.Name, metav1.GetOptions{}); err != nil {
			return unlessGone(err)
		}
		if pod.UID != failure.Pod.UID || pod.Spec.NodeName != "" || shows(pod, failure) {
			return nil
		}
	}
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
