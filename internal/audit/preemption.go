package audit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

const needlessPreemption kind = "preemption without a preemptor"

var (
	conditionsField      = protofield.In[corev1.Pod]("status.conditions")
	conditionTypeField   = protofield.In[corev1.PodCondition]("type")
	conditionStatusField = protofield.In[corev1.PodCondition]("status")
	conditionReasonField = protofield.In[corev1.PodCondition]("reason")
)

// eviction is the deletion of a pod by a scheduler.
type eviction struct {
	victim  *pod
	version uint64
}

func (r *replay) notePreemption(p *pod, change journal.Change) {
	going := change.Op == journal.Deleted || p.terminating != never
	if going && !p.preempted && markedAsVictim(change.Object) {
		p.preempted = true
		r.report.Preempted++
		r.evictions = append(r.evictions, eviction{p, change.Version})
	}
}

func markedAsVictim(object []byte) bool {
	for condition := range conditionsField.Each(object) {
		if string(conditionTypeField.Bytes(condition)) == string(corev1.DisruptionTarget) {
			return string(conditionStatusField.Bytes(condition)) == string(corev1.ConditionTrue) &&
				string(conditionReasonField.Bytes(condition)) == corev1.PodReasonPreemptionByScheduler
		}
	}
	return false
}

// judgeEvictions accepts a preemptor from any time in the victim's life: the
// deletion may commit after the preemptor has found room elsewhere.
func (r *replay) judgeEvictions() {
	if len(r.evictions) == 0 {
		return
	}
	waiting := map[int32]*spans{}
	for _, p := range r.podsByAge {
		if !p.direct && p.demand.preempts {
			entry(waiting, p.demand.priority).add(p.created, min(p.arrived, p.left))
		}
	}
	for _, e := range r.evictions {
		if !e.outranked(waiting) {
			r.add(needlessPreemption, "version %d preempts %s, but no pod that may preempt was pending with a priority above %d",
				e.version, e.victim.key, e.victim.demand.priority)
		}
	}
}

func (e eviction) outranked(waiting map[int32]*spans) bool {
	for priority, pods := range waiting {
		if priority > e.victim.demand.priority && pods.touching(window{e.victim.created, e.version}) > 0 {
			return true
		}
	}
	return false
}
