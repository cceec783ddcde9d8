package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/apps/poddisruptionbudget"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// maxDisruptedPods is how far evictions may run ahead of the budget's controller.
const maxDisruptedPods = 2000

var eviction = Action{
	Name:         "eviction",
	Kind:         "Eviction",
	GroupVersion: policyv1.SchemeGroupVersion,
	New:          func() Object { return &policyv1.Eviction{} },
	Do: func(ctx context.Context, r *Registry, body Object, dryRun bool) error {
		options := cmp.Or(body.(*policyv1.Eviction).DeleteOptions, &metav1.DeleteOptions{})
		if err := CheckDeleteOptions(options, dryRun); err != nil {
			return err
		}
		return r.write(ctx, func(tx store.Tx) error { return r.evict(tx, Ref{r.pods, body.GetNamespace(), body.GetName()}, options) })
	},
}

// evict reads and spends the budget under the store's lock, so no two evictions spend the same disruption.
// The budget's change commits no later than the pod's.
func (r *Registry) evict(tx store.Tx, ref Ref, options *metav1.DeleteOptions) error {
	object, err := load(tx, ref, options.Preconditions)
	if err != nil {
		return err
	}
	pod, dryRun := object.(*corev1.Pod), len(options.DryRun) > 0
	if r.isRunning(pod) {
		if err := r.spendBudget(tx, pod, r.Ready(tx.Get(ref.key())), dryRun); err != nil {
			return err
		}
	}
	MarkDisrupted(pod, "EvictionByEvictionAPI", "Eviction API: evicting")
	setCollectorFinalizer(r.pods, pod, options)
	_, err = r.terminate(tx, ref, pod, options.GracePeriodSeconds, dryRun)
	return err
}

// isRunning says whether the loss of a pod would be a disruption.
func (r *Registry) isRunning(pod *corev1.Pod) bool {
	started := pod.Status.Phase != corev1.PodPending || (!r.kubelets && pod.Spec.NodeName != "")
	return started && !hasEnded(pod.Status.Phase) && pod.DeletionTimestamp == nil
}

func (r *Registry) spendBudget(tx store.Tx, pod *corev1.Pod, ready, dryRun bool) error {
	budget, err := r.budgetOf(tx, pod)
	if err != nil || budget == nil || (!ready && sparesUnready(budget)) {
		return err
	}
	if err := checkAllowance(budget); err != nil || dryRun {
		return err
	}
	status := &budget.Status
	if status.DisruptionsAllowed--; status.DisruptionsAllowed == 0 {
		poddisruptionbudget.UpdateDisruptionAllowedCondition(budget)
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod.Name] = metav1.Now()
	_, err = tx.Put(r.budgets.key(budget.Namespace, budget.Name), budget, store.Slot{})
	return err
}

// budgetOf returns the one budget that selects pod, or nil.
func (r *Registry) budgetOf(tx store.Tx, pod *corev1.Pod) (found *policyv1.PodDisruptionBudget, err error) {
	for key := range keysIn(tx, r.budgets, pod.Namespace) {
		budget := &policyv1.PodDisruptionBudget{}
		if err := budget.Unmarshal(tx.Get(key)); err != nil {
			return nil, err
		}
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err != nil || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		if found != nil {
			return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
				Status: metav1.StatusFailure, Code: http.StatusInternalServerError,
				Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
			}}
		}
		found = budget
	}
	return found, nil
}

// sparesUnready says that a pod which is not ready may go without spending the budget.
func sparesUnready(budget *policyv1.PodDisruptionBudget) bool {
	if policy := budget.Spec.UnhealthyPodEvictionPolicy; policy != nil && *policy == policyv1.AlwaysAllow {
		return true
	}
	return budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
}

func checkAllowance(budget *policyv1.PodDisruptionBudget) error {
	forbidden := func(why string) error {
		return apierrors.NewForbidden(policyv1.Resource("poddisruptionbudget"), budget.Name, errors.New(why))
	}
	switch status := &budget.Status; {
	case status.ObservedGeneration < budget.Generation:
		const retrySeconds = 10
		return wouldViolate(budget, "is still being processed by the server.", retrySeconds)
	case status.DisruptionsAllowed < 0:
		return forbidden("pdb disruptions allowed is negative")
	case len(status.DisruptedPods) > maxDisruptedPods:
		return forbidden("DisruptedPods map too big - too many evictions not confirmed by PDB controller")
	case status.DisruptionsAllowed == 0:
		return wouldViolate(budget, fmt.Sprintf("needs %d healthy pods and has %d currently", status.DesiredHealthy, status.CurrentHealthy), 0)
	}
	return nil
}

func wouldViolate(budget *policyv1.PodDisruptionBudget, why string, retrySeconds int) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retrySeconds)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget " + budget.Name + " " + why}}
	return err
}

// MarkDisrupted says in the pod's status why it is about to be deleted.
func MarkDisrupted(pod *corev1.Pod, reason, message string) {
	mark := corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(),
		Reason: reason, Message: message,
	}
	conditions := pod.Status.Conditions
	i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == mark.Type })
	if i < 0 {
		pod.Status.Conditions = append(pod.Status.Conditions, mark)
		return
	}
	if conditions[i].Status == mark.Status {
		mark.LastTransitionTime = conditions[i].LastTransitionTime
	}
	conditions[i] = mark
}
