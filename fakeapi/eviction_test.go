package fakeapi_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	readyStatus   = `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`
	unreadyStatus = `{"status":{"phase":"Running"}}`
	budgetsPath   = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
)

// askToEvict does not wait and try again, as EvictV1 would.
func (c cluster) askToEvict(t *testing.T, pod string, options *metav1.DeleteOptions) error {
	return c.core.RESTClient().Post().AbsPath(podsPath, pod, "eviction").MaxRetries(0).
		Body(&policyv1.Eviction{ObjectMeta: inDefault(pod), DeleteOptions: options}).Do(t.Context()).Error()
}

func guardedPod(name, app string) *corev1.Pod {
	pod := boundPod(name)
	pod.Labels = map[string]string{"app": app}
	return pod
}

// guard makes a pod for each status, named app-0 and so on, and a budget for them with the status that a controller would write.
func (c either) guard(t *testing.T, app string, least int32, statuses ...string) {
	var healthy int32
	for i, status := range statuses {
		c.ask(t, 200, "PATCH "+podsPath+"/"+c.create(t, guardedPod(fmt.Sprint(app, "-", i), app)).Name+"/status", status)
		if status == readyStatus {
			healthy++
		}
	}
	budgets := c.client.PolicyV1().PodDisruptionBudgets(metav1.NamespaceDefault)
	budget, err := budgets.Create(t.Context(), newBudget(app, policyv1.PodDisruptionBudgetSpec{Selector: ofApp(app), MinAvailable: new(intstr.FromInt32(least))}), metav1.CreateOptions{})
	check(t, err)
	budget.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: 1, CurrentHealthy: healthy, DesiredHealthy: least, DisruptionsAllowed: max(healthy-least, 0)}
	_, err = budgets.UpdateStatus(t.Context(), budget, metav1.UpdateOptions{})
	check(t, err)
}

func TestEviction(t *testing.T) {
	onEither(t, eitherTest{"spends", evictionSpends}, eitherTest{"spares", evictionSpares}, eitherTest{"refuses", evictionRefuses})
}

func evictionSpends(t *testing.T, c either) {
	c.guard(t, "web", 1, readyStatus, readyStatus)
	check(t, c.askToEvict(t, "web-1", &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
	changes, err := c.client.PolicyV1().PodDisruptionBudgets(metav1.NamespaceDefault).Watch(t.Context(), metav1.ListOptions{ResourceVersion: getJSON[policyv1.PodDisruptionBudget](t, c.config, budgetsPath+"/web", "").ResourceVersion})
	check(t, err)
	defer changes.Stop()

	check(t, c.askToEvict(t, "web-0", &metav1.DeleteOptions{GracePeriodSeconds: new(int64(500))}))
	spent := (<-changes.ResultChan()).Object.(*policyv1.PodDisruptionBudget).Status
	if _, noted := spent.DisruptedPods["web-0"]; !noted || spent.DisruptionsAllowed != 0 || spent.Conditions[0].Reason != policyv1.InsufficientPodsReason {
		t.Errorf("got %+v, want the last disruption spent on web-0", spent)
	}
	pod := c.get(t, "web-0")
	wantEqual(t, pod.DeletionGracePeriodSeconds, new(int64(500)))
	if !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && c.Reason == "EvictionByEvictionAPI"
	}) {
		t.Errorf("got %+v, want DisruptionTarget", pod.Status.Conditions)
	}
	wantReason(t, c.askToEvict(t, "web-1", nil), metav1.StatusReasonTooManyRequests)
	wantEqual(t, c.get(t, "web-1").DeletionTimestamp, nil)
	check(t, c.askToEvict(t, "web-0", nil))
}

func evictionSpares(t *testing.T, c either) {
	c.guard(t, "whole", 1, unreadyStatus, readyStatus)
	check(t, c.askToEvict(t, "whole-0", nil))
	wantEqual(t, getJSON[policyv1.PodDisruptionBudget](t, c.config, budgetsPath+"/whole", "").Status.DisruptionsAllowed, 0)

	c.guard(t, "short", 1, unreadyStatus, `{}`, `{"status":{"phase":"Failed"}}`)
	check(t, errors.Join(c.askToEvict(t, "short-1", nil), c.askToEvict(t, "short-2", nil)))
	refusal, _ := errors.AsType[*apierrors.StatusError](c.askToEvict(t, "short-0", nil))
	if refusal == nil || refusal.Error() != "Cannot evict pod as it would violate the pod's disruption budget." {
		t.Fatalf("got %v, want the budget's refusal", refusal)
	}
	wantEqual(t, refusal.ErrStatus.Details, &metav1.StatusDetails{
		Causes: []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget short needs 1 healthy pods and has 0 currently"}},
	})
	_, err := c.client.PolicyV1().PodDisruptionBudgets(metav1.NamespaceDefault).Patch(t.Context(), "short", types.MergePatchType,
		[]byte(`{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}`), metav1.PatchOptions{})
	check(t, errors.Join(err, c.askToEvict(t, "short-0", nil)))
}

func evictionRefuses(t *testing.T, c either) {
	c.guard(t, "twice", 0, readyStatus)
	wantReason(t, c.askToEvict(t, "nobody", nil), metav1.StatusReasonNotFound)
	c.ask(t, 400, "POST "+podsPath+"/twice-0/eviction", `{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"other"}}`)
	const budget = "PATCH " + budgetsPath + "/twice"
	c.ask(t, 200, budget, `{"spec":{"minAvailable":1}}`)
	if seconds, _ := apierrors.SuggestsClientDelay(c.askToEvict(t, "twice-0", nil)); seconds != 10 {
		t.Errorf("got a delay of %d s, want 10 while the budget's status is out of date", seconds)
	}
	c.create(t, newPod("unguarded"))
	wantReason(t, c.askToEvict(t, "unguarded", metav1.NewPreconditionDeleteOptions("other")), metav1.StatusReasonConflict)
	c.ask(t, 201, "POST "+budgetsPath, `{"metadata":{"name":"all"},"spec":{"selector":{}}}`)
	c.ask(t, 500, "POST "+podsPath+"/twice-0/eviction", `{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"twice-0"}}`)
}

// Without kubelets these pods are Pending, and count because they are bound.
func TestRacingEvictionsSpendExactlyTheBudget(t *testing.T) {
	const pods, least = 60, 35
	c := newCluster(t)
	objects := []runtime.Object{newBudget("web", policyv1.PodDisruptionBudgetSpec{Selector: ofApp("web"), MinAvailable: new(intstr.FromInt32(least))})}
	for i := range pods {
		objects = append(objects, guardedPod(fmt.Sprint("web-", i), "web"))
	}
	c.add(t, objects...)
	var group sync.WaitGroup
	for i := range pods {
		group.Go(func() {
			for range 3 {
				if err := c.askToEvict(t, fmt.Sprint("web-", i), nil); err != nil && !apierrors.IsTooManyRequests(err) && !apierrors.IsNotFound(err) {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	left, err := c.pods.List(t.Context(), metav1.ListOptions{})
	check(t, err)
	wantEqual(t, len(left.Items), least)
}
