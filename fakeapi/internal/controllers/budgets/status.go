package budgets

import (
	"cmp"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// evictionTimeout is how long a pod in disruptedPods has to be deleted, before it counts again.
const evictionTimeout = 2 * time.Minute

// tally counts the pods that a budget selects.
type tally struct {
	pods, healthy int32
	owners        map[owner]int32
	// staying has the names of the pods that are not terminating, and whether each is healthy.
	staying map[string]bool
}

func (t *tally) count(name string, pod []byte, ready bool, step int32) {
	t.pods += step
	if delete(t.staying, name); !stored.Terminating(pod) {
		if step > 0 {
			t.staying[name] = ready
		}
		if ready {
			t.healthy += step
		}
	}
	if reference := stored.Controller(pod); reference != nil {
		o := owner{reference.Kind(), reference.Name()}
		if t.owners[o] += step; t.owners[o] == 0 {
			delete(t.owners, o)
		}
	}
}

func (b *budget) status(s *store.Store, now time.Time) policyv1.PodDisruptionBudgetStatus {
	status := *b.Status.DeepCopy()
	status.ObservedGeneration, status.CurrentHealthy, status.DisruptionsAllowed = b.Generation, b.healthy, 0
	// This asks the tally and not the store, which may have a deletion that the tally has yet to count.
	for name, evicted := range status.DisruptedPods {
		if healthy, staying := b.staying[name]; !staying || !now.Before(evicted.Add(evictionTimeout)) {
			delete(status.DisruptedPods, name)
		} else if healthy {
			status.CurrentHealthy--
		}
	}
	condition := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason, ObservedGeneration: b.Generation,
	}
	var err error
	if status.ExpectedPods, status.DesiredHealthy, err = b.wanted(s); err != nil {
		condition.Reason, condition.Message = policyv1.SyncFailedReason, err.Error()
	} else if status.ExpectedPods > 0 && status.CurrentHealthy > status.DesiredHealthy {
		status.DisruptionsAllowed = status.CurrentHealthy - status.DesiredHealthy
		condition.Status, condition.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	return status
}

// wanted returns how many pods there should be, and how many of them healthy.
func (b *budget) wanted(s *store.Store) (expected, healthy int32, err error) {
	least, most := b.Spec.MinAvailable, b.Spec.MaxUnavailable
	switch {
	case least == nil && most == nil:
		return 0, 0, nil
	case least != nil && least.Type == intstr.Int:
		return b.pods, least.IntVal, nil
	}
	if expected, err = b.replicas(s); err != nil {
		return 0, 0, err
	}
	share, err := intstr.GetScaledValueFromIntOrPercent(cmp.Or(least, most), int(expected), true)
	if most != nil {
		share = max(int(expected)-share, 0)
	}
	return expected, int32(share), err
}
