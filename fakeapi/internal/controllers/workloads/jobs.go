package workloads

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

type jobs struct{ keeper }

// NewJobs returns the controller of Jobs.
func NewJobs(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &jobs{newKeeper(s, r, batchv1.SchemeGroupVersion.WithKind("Job"), "jobs")}
}

func (j *jobs) Plan(now time.Time) ([][]registry.Write, error) {
	if err := j.catchUp(now); err != nil {
		return nil, err
	}
	return j.Work(now, j.planJob)
}

func (j *jobs) planJob(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	object, err := reconcile.Decode[batchv1.Job](j.owners[key])
	if object == nil || err != nil || object.Spec.ManagedBy != nil && *object.Spec.ManagedBy != batchv1.JobControllerName {
		return nil, err
	}
	job, b, before := job{object}, j.broodOf(object.UID), object.Status.DeepCopy()
	// This goes by the stored status, so that watchers see a Job finish before it goes.
	expiry := job.expiry()
	untracked, err := job.count(b)
	if err != nil {
		return nil, err
	}
	j.AddAt(key, job.report(b, now))
	if !expiry.IsZero() && !now.Before(expiry) {
		return [][]registry.Write{{{Object: object, Delete: true}}}, nil
	}
	j.AddAt(key, expiry)
	if len(untracked) > 0 {
		// The status comes first: a pod must not go before the Job has its UID.
		return [][]registry.Write{append([]registry.Write{{Object: object}}, untracked...)}, nil
	}

	missing, spare := job.wanted(len(b.active))-len(b.active), untrack
	if job.has(batchv1.JobFailureTarget) {
		// These count as failed, unlike the pods that a Job can do without.
		spare = nil
	}
	groups, err := deleteAll(b.leastMissed(-missing), spare)
	groups = append(groups, j.create(object, missing, now, func(int) *corev1.Pod {
		pod := podFrom(object, &job.Spec.Template)
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
		return pod
	})...)
	// The verdict comes before the deletions that follow from it.
	return append(withStatus(nil, object, before, &job.Status), groups...), err
}

type job struct{ *batchv1.Job }

func untrack(pod *corev1.Pod) {
	pod.Finalizers = slices.DeleteFunc(pod.Finalizers, func(f string) bool { return f == batchv1.JobTrackingFinalizer })
}

// count takes each pod that has ended through three writes, so that it counts once wherever
// a crash falls: its UID is noted, its finalizer is removed, and the note becomes a number.
func (j job) count(b *brood) (untracked []registry.Write, err error) {
	noted := ptr.Deref(j.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	waiting := map[types.UID]*member{}
	for _, m := range b.uncounted {
		waiting[stored.UID(m.pod)] = m
	}
	var due []*member
	settle := func(uids []types.UID, total *int32) []types.UID {
		return slices.DeleteFunc(slices.Clone(uids), func(uid types.UID) bool {
			m := waiting[uid]
			if delete(waiting, uid); m == nil {
				*total++
			} else {
				due = append(due, m)
			}
			return m == nil
		})
	}
	noted.Succeeded, noted.Failed = settle(noted.Succeeded, &j.Status.Succeeded), settle(noted.Failed, &j.Status.Failed)
	for uid, m := range waiting {
		if len(due) >= podsPerPass {
			break
		}
		if due = append(due, m); m.phase == corev1.PodSucceeded {
			noted.Succeeded = append(noted.Succeeded, uid)
		} else {
			noted.Failed = append(noted.Failed, uid)
		}
	}
	j.Status.UncountedTerminatedPods = &noted
	for _, m := range due {
		pod, err := m.decode()
		if err != nil {
			return nil, err
		}
		untrack(pod)
		untracked = append(untracked, registry.Write{Object: pod})
	}
	return untracked, nil
}

// wanted is how many pods should be active.
func (j job) wanted(active int) int {
	parallelism := int(ptr.Deref(j.Spec.Parallelism, 0))
	switch {
	case ptr.Deref(j.Spec.Suspend, false) || j.has(batchv1.JobFailureTarget) || j.has(batchv1.JobSuccessCriteriaMet):
		return 0
	case j.Spec.Completions != nil:
		return max(min(parallelism, int(*j.Spec.Completions-j.Status.Succeeded)), 0)
	case j.Status.Succeeded > 0:
		// The first success of a work queue says that it is empty.
		return min(parallelism, active)
	}
	return parallelism
}
