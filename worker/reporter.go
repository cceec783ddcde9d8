package worker

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
)

const reportSenders = 16

// reporter writes the PodScheduled=False condition. A pod has at most one
// write under way, and a newer failure replaces one that is still waiting.
type reporter struct {
	api     *client
	log     *slog.Logger
	backlog *backlog[types.UID]

	mu sync.Mutex
	// latest has an entry for each pod that is in the backlog or being written; nil if withdrawn.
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
	if _, underWay := r.latest[uid]; underWay {
		r.latest[uid] = &failure
	} else if !shows(failure.Pod, &failure) {
		r.latest[uid] = &failure
		r.backlog.push(uid)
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
	pod, pods := failure.Pod, r.api.Pods(failure.Pod.Namespace)
	for {
		patch, err := conditionPatch(pod, failure)
		if err != nil {
			return err
		}
		_, err = pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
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

func scheduledCondition(pod *corev1.Pod) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func shows(pod *corev1.Pod, failure *engine.Failure) bool {
	c := scheduledCondition(pod)
	return c.Status == corev1.ConditionFalse && c.Reason == failure.Reason && c.Message == failure.Message
}

func conditionPatch(pod *corev1.Pod, failure *engine.Failure) ([]byte, error) {
	condition := corev1.PodCondition{
		Type:               corev1.PodScheduled,
		Status:             corev1.ConditionFalse,
		Reason:             failure.Reason,
		Message:            failure.Message,
		LastTransitionTime: metav1.Now(),
	}
	if old := scheduledCondition(pod); old.Status == corev1.ConditionFalse {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Status struct {
			Conditions []corev1.PodCondition `json:"conditions"`
		} `json:"status"`
	}
	patch.Metadata.ResourceVersion = pod.ResourceVersion
	patch.Status.Conditions = []corev1.PodCondition{condition}
	return json.Marshal(patch)
}
