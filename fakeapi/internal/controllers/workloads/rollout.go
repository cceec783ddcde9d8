package workloads

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// rollout is a Deployment with its ReplicaSets.
type rollout struct {
	*appsv1.Deployment
	// current has the Deployment's template. It may be nil, or not stored yet.
	current *appsv1.ReplicaSet
	// old has the oldest revision first.
	old                      []*appsv1.ReplicaSet
	want, surge, unavailable int
}

func newRollout(d *appsv1.Deployment, sets []*appsv1.ReplicaSet) *rollout {
	r := &rollout{Deployment: d, old: sets, want: int(*d.Spec.Replicas)}
	template := withoutHash(&d.Spec.Template)
	if i := slices.IndexFunc(sets, func(set *appsv1.ReplicaSet) bool {
		return equality.Semantic.DeepEqual(withoutHash(&set.Spec.Template), template)
	}); i >= 0 {
		r.current = sets[i]
		r.old = slices.Delete(sets, i, i+1)
	}
	if limits := d.Spec.Strategy.RollingUpdate; limits != nil {
		r.surge, r.unavailable = share(limits.MaxSurge, r.want, true), share(limits.MaxUnavailable, r.want, false)
		if r.surge == 0 {
			r.unavailable = max(r.unavailable, 1)
		}
	}
	return r
}

func withoutHash(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return template
}

// share takes a stored number or percentage, which was validated.
func share(amount *intstr.IntOrString, total int, roundUp bool) int {
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(amount, total, roundUp)
	return scaled
}

func (r *rollout) sets() []*appsv1.ReplicaSet {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clip(r.old), r.current)
}

// step takes the ReplicaSets as far as their status allows.
func (r *rollout) step() (writes []registry.Write) {
	var before []*appsv1.ReplicaSet
	for _, set := range r.sets() {
		before = append(before, set.DeepCopy())
	}
	switch {
	case r.Spec.Paused || r.current == nil:
		r.scaleOnly()
	case r.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		r.recreate()
	default:
		r.roll()
	}
	if r.current != nil {
		r.markCurrent()
	}
	history := len(r.old) - int(ptr.Deref(r.Spec.RevisionHistoryLimit, 0))
	for i, set := range r.sets() {
		if !equality.Semantic.DeepEqual(set.Spec, before[i].Spec) && set.ResourceVersion != "" {
			set.Generation++
		}
		if i < history && r.current != nil && isEmpty(set) {
			writes = append(writes, registry.Write{Object: set, Delete: true})
		} else if set.ResourceVersion == "" || !equality.Semantic.DeepEqual(set, before[i]) {
			writes = append(writes, registry.Write{Object: set})
		}
	}
	return writes
}

func (r *rollout) markCurrent() {
	revision := max(revisionOf(r.current), 1)
	if len(r.old) > 0 {
		revision = max(revision, revisionOf(r.old[len(r.old)-1])+1)
	}
	metav1.SetMetaDataAnnotation(&r.current.ObjectMeta, revisionAnnotation, strconv.Itoa(revision))
	metav1.SetMetaDataAnnotation(&r.ObjectMeta, revisionAnnotation, strconv.Itoa(revision))
	r.current.Spec.MinReadySeconds = r.Spec.MinReadySeconds
}

func size(set *appsv1.ReplicaSet) int { return int(*set.Spec.Replicas) }

func resize(set *appsv1.ReplicaSet, replicas int) { set.Spec.Replicas = new(int32(replicas)) }

// available leaves out the pods that a ReplicaSet has yet to delete.
func available(set *appsv1.ReplicaSet) int { return min(size(set), int(set.Status.AvailableReplicas)) }

func isEmpty(set *appsv1.ReplicaSet) bool {
	return size(set) == 0 && set.Status.ObservedGeneration == set.Generation && set.Status.Replicas == 0 && ptr.Deref(set.Status.TerminatingReplicas, 0) == 0
}

// scaleOnly gives a change of replicas to the newest ReplicaSet in use, and starts no rollout.
func (r *rollout) scaleOnly() {
	sets, total := r.sets(), 0
	var newest *appsv1.ReplicaSet
	for _, set := range sets {
		if total += size(set); size(set) > 0 {
			newest = set
		}
	}
	if len(sets) > 0 && total < r.want {
		newest = cmp.Or(newest, sets[len(sets)-1])
		resize(newest, size(newest)+r.want-total)
	}
	excess := total - r.want
	if newest != nil && size(newest) < total && r.want > 0 {
		excess -= r.surge
	}
	giveUp(sets, excess)
}

// giveUp takes replicas from sets, first those that are unavailable, and then the oldest.
func giveUp(sets []*appsv1.ReplicaSet, replicas int) {
	for _, set := range sets {
		replicas -= shrink(set, min(replicas, size(set)-available(set)))
	}
	for _, set := range sets {
		replicas -= shrink(set, replicas)
	}
}

// shrink returns by how much it could.
func shrink(set *appsv1.ReplicaSet, by int) int {
	by = max(min(by, size(set)), 0)
	resize(set, size(set)-by)
	return by
}

func (r *rollout) recreate() {
	cleared := true
	for _, set := range r.old {
		cleared = cleared && isEmpty(set)
		resize(set, 0)
	}
	if cleared {
		resize(r.current, r.want)
	}
}

func (r *rollout) roll() {
	// A ReplicaSet that has not caught up with its spec may have any number of pods up to an earlier one.
	room, settled := r.want+r.surge-size(r.current), true
	for _, set := range r.old {
		room -= max(size(set), int(set.Status.Replicas))
		settled = settled && set.Status.ObservedGeneration == set.Generation
	}
	if !settled {
		room = 0
	}
	resize(r.current, min(size(r.current)+max(room, 0), r.want))

	// An old pod that is unavailable may yet recover, so it counts towards what must be left, and goes first.
	spare := available(r.current) - max(r.want-r.unavailable, 0)
	for _, set := range r.old {
		spare += size(set)
	}
	giveUp(r.old, spare)
}
