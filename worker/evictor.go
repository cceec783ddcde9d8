package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
)

const evictionSenders = 64

var errDeposed = errors.New("another worker preempts now")

// evictor deletes the victims of preemptions.
type evictor struct {
	api      *client
	log      *slog.Logger
	recorder *recorder
	backlog  *backlog[*engine.Eviction]
	standing *standing
}

func newEvictor(api *client, log *slog.Logger, recorder *recorder, s *standing) *evictor {
	return &evictor{api: api, log: log, recorder: recorder, standing: s, backlog: newBacklog[*engine.Eviction]()}
}

func (v *evictor) start(ctx context.Context, tasks *sync.WaitGroup) {
	for range evictionSenders {
		tasks.Go(func() {
			v.backlog.serve(ctx, 1, func(e []*engine.Eviction) { e[0].Done(v.carryOut(ctx, e[0])) })
		})
	}
}

// carryOut stops at a victim that it cannot delete, since the others would die in vain.
func (v *evictor) carryOut(ctx context.Context, e *engine.Eviction) error {
	for _, victim := range e.Victims {
		if !v.standing.leads(ctx) {
			return errDeposed
		}
		err := persist(ctx, func(ctx context.Context) error { return unlessGone(v.evict(ctx, e, victim)) })
		if err == nil {
			continue
		}
		if ctx.Err() == nil {
			v.log.Warn("cannot preempt a pod", "pod", victim.Namespace+"/"+victim.Name,
				"preemptor", e.Preemptor.Namespace+"/"+e.Preemptor.Name, "error", err)
		}
		return err
	}
	return nil
}

// evict spares a newer pod of the victim's name.
func (v *evictor) evict(ctx context.Context, e *engine.Eviction, victim engine.Victim) error {
	pods := v.api.Pods(victim.Namespace)
	for {
		pod, err := pods.Get(ctx, victim.Name, metav1.GetOptions{})
		if err != nil || pod.UID != victim.UID || pod.DeletionTimestamp != nil {
			return err
		}
		err = patchStatus(ctx, pods, pod, statusPatch{Conditions: []corev1.PodCondition{{
			Type:               corev1.DisruptionTarget,
			Status:             corev1.ConditionTrue,
			Reason:             corev1.PodReasonPreemptionByScheduler,
			Message:            schedulerOf(e.Preemptor) + ": preempting to accommodate a higher priority pod",
			ObservedGeneration: pod.Generation,
			LastTransitionTime: metav1.Now(),
		}}})
		if apierrors.IsConflict(err) {
			continue
		}
		if err != nil {
			return err
		}
		err = pods.Delete(ctx, victim.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &victim.UID}})
		if apierrors.IsConflict(err) { // the name has passed to another pod
			return nil
		}
		if err == nil {
			v.recorder.record(preempted(pod, e))
		}
		return err
	}
}
