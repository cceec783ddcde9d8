package workloads

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	podCreation     = protofield.In[corev1.Pod]("metadata.creationTimestamp")
	podNodeAffinity = protofield.In[corev1.Pod]("spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution")
	conditionType   = protofield.In[corev1.PodCondition]("type")
	conditionReason = protofield.In[corev1.PodCondition]("reason")
	conditionSince  = protofield.In[corev1.PodCondition]("lastTransitionTime")
)

// member is a pod of a brood. Only an active one is ready.
type member struct {
	key                keyspace.ObjectKey
	pod                []byte
	phase              corev1.PodPhase
	ready, terminating bool
	// seen is when the pod first joined the brood.
	seen time.Time
}

func newMember(key keyspace.ObjectKey, pod []byte, ready bool) *member {
	m := &member{key: key, pod: pod, phase: stored.Phase(pod), terminating: stored.Terminating(pod)}
	m.ready = ready && m.active()
	return m
}

func (m *member) finished() bool {
	return m.phase == corev1.PodSucceeded || m.phase == corev1.PodFailed
}
func (m *member) active() bool { return !m.terminating && !m.finished() }

// diedYoung says that the pod, which may be nil, has ended or lost its node at once, as its replacement would.
func (m *member) diedYoung(after []byte, now time.Time) bool {
	const young = 500 * time.Millisecond
	if m == nil || !m.active() || m.tracked() || now.Sub(m.seen) >= young {
		return false
	}
	for condition := range protofield.PodConditions.Each(after) {
		if string(conditionReason.Bytes(condition)) == stored.TaintEviction {
			return true
		}
	}
	phase := stored.Phase(after)
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

func (m *member) created() time.Time { return stored.Time(podCreation.Bytes(m.pod)) }

func oldestFirst(a, b *member) int {
	return cmp.Or(a.created().Compare(b.created()), cmp.Compare(a.key, b.key))
}

func (m *member) decode() (*corev1.Pod, error) { return reconcile.Decode[corev1.Pod](m.pod) }

func (m *member) tracked() bool {
	for finalizer := range protofield.Finalizers.Each(m.pod) {
		if string(finalizer) == batchv1.JobTrackingFinalizer {
			return true
		}
	}
	return false
}

// readySince goes by the binding if no kubelet has spoken, and by the creation if there was none.
func (m *member) readySince() time.Time {
	since := podCreation.Bytes(m.pod)
	for condition := range protofield.PodConditions.Each(m.pod) {
		switch corev1.PodConditionType(conditionType.Bytes(condition)) {
		case corev1.PodReady:
			return stored.Time(conditionSince.Bytes(condition))
		case corev1.PodScheduled:
			since = conditionSince.Bytes(condition)
		}
	}
	return stored.Time(since)
}

type members map[keyspace.ObjectKey]*member

// brood is the pods of one owner, sorted as they change, so that no plan must pass over them all.
type brood struct {
	all, active members
	// finished has those that are not terminating as well.
	finished members
	// uncounted has those that have ended or are terminating, and that their Job has yet to count.
	uncounted members
	// unchecked has those that have changed since they were tried against the owner's selector.
	unchecked members
	// warming has the ready ones that may not have been so for minReady.
	warming  members
	minReady time.Duration
	// stopping counts those that are terminating, and have not ended.
	ready, stopping int32
	backoff
}

func newBrood() *brood {
	return &brood{all: members{}, active: members{}, finished: members{}, uncounted: members{}, unchecked: members{}, warming: members{}}
}

// add takes the pod as it was before, or nil.
func (b *brood) add(m, before *member, now time.Time) {
	b.all[m.key], b.unchecked[m.key] = m, m
	switch {
	case m.active():
		b.active[m.key] = m
	case !m.terminating:
		b.finished[m.key] = m
	case !m.finished():
		b.stopping++
	}
	if !m.active() && m.tracked() {
		b.uncounted[m.key] = m
	}
	if m.ready {
		b.ready++
		b.warming[m.key] = m
	}
	if m.seen = now; before != nil {
		m.seen = before.seen
	}
	switch {
	case before.diedYoung(m.pod, now):
		b.strike(now)
	case !m.finished() || m.terminating || before != nil && before.finished():
	case m.phase == corev1.PodSucceeded:
		b.forgive()
	case before == nil || !before.ready || m.tracked():
		// Only a Job minds the failure of a pod that was accepted and ran.
		b.strike(now)
	}
}

func (b *brood) remove(key keyspace.ObjectKey) *member {
	m := b.all[key]
	for _, set := range [...]members{b.all, b.active, b.finished, b.uncounted, b.unchecked, b.warming} {
		delete(set, key)
	}
	if m.ready {
		b.ready--
	}
	if m.terminating && !m.finished() {
		b.stopping--
	}
	return m
}

// warm leaves in warming only the pods that are not available yet, and returns when the next will be.
func (b *brood) warm(minReadySeconds int32, now time.Time) (next time.Time) {
	if minReady := time.Duration(minReadySeconds) * time.Second; minReady != b.minReady {
		b.minReady = minReady
		for key, m := range b.active {
			if m.ready {
				b.warming[key] = m
			}
		}
	}
	for key, m := range b.warming {
		if at := m.readySince().Add(b.minReady); b.minReady == 0 || !now.Before(at) {
			delete(b.warming, key)
		} else if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return next
}
