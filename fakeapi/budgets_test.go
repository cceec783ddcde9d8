package fakeapi_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podstorm/podstorm/internal/apiext"
)

func ofApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func newBudget(name string, spec policyv1.PodDisruptionBudgetSpec) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: inDefault(name), Spec: spec}
}

func (c cluster) budget(t *testing.T, name string) *policyv1.PodDisruptionBudget {
	t.Helper()
	check(t, c.Settle(t.Context()))
	budget, err := c.client.PolicyV1().PodDisruptionBudgets("default").Get(t.Context(), name, metav1.GetOptions{})
	check(t, err)
	wantEqual(t, budget.Status.ObservedGeneration, budget.Generation)
	return budget
}

func TestBudgetsAllowWhatTheirPodsAndOwnersCanSpare(t *testing.T) {
	c := newCluster(t)
	// Each app has four bound pods and one that is pending.
	for _, app := range []string{"scaled", "inert", "orphaned", "bare"} {
		for i := range 5 {
			pod := newPod(fmt.Sprint(app, i))
			if pod.Labels = ofApp(app).MatchLabels; i < 4 {
				pod.Spec.NodeName = "node"
			}
			if app != "bare" {
				pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app, UID: "uid", Controller: new(true)}}
			}
			c.add(t, pod)
		}
		c.add(t, newBudget(app, policyv1.PodDisruptionBudgetSpec{Selector: ofApp(app), MaxUnavailable: new(intstr.FromInt32(3))}))
	}
	// The pods that these make have other labels, and stay out of the budgets.
	owner := func(app string, replicas int32, annotations map[string]string) *appsv1.ReplicaSet {
		set := &appsv1.ReplicaSet{ObjectMeta: inDefault(app), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"owner": app}}}}
		set.Annotations, set.Spec.Template.Labels, set.Spec.Template.Spec = annotations, map[string]string{"owner": app}, newPod("").Spec
		return set
	}
	c.add(t, owner("scaled", 6, nil), owner("inert", 0, map[string]string{apiext.InertAnnotation: ""}),
		newBudget("count", policyv1.PodDisruptionBudgetSpec{Selector: ofApp("bare"), MinAvailable: new(intstr.FromInt32(1))}),
		newBudget("percent", policyv1.PodDisruptionBudgetSpec{Selector: ofApp("scaled"), MinAvailable: new(intstr.FromString("40%"))}))
	want := func(budgets map[string]string) {
		t.Helper()
		for name, want := range budgets {
			s := c.budget(t, name).Status
			if got := fmt.Sprintf("%d of %d, needs %d, allows %d: %s", s.CurrentHealthy, s.ExpectedPods, s.DesiredHealthy, s.DisruptionsAllowed, s.Conditions[0].Reason); got != want {
				t.Errorf("budget %s: got %q, want %q", name, got, want)
			}
		}
	}
	want(map[string]string{
		"count":    "4 of 5, needs 1, allows 3: SufficientPods",
		"percent":  "4 of 6, needs 3, allows 1: SufficientPods",
		"scaled":   "4 of 6, needs 3, allows 1: SufficientPods",
		"inert":    "4 of 5, needs 2, allows 2: SufficientPods",
		"orphaned": "4 of 0, needs 0, allows 0: SyncFailed",
		"bare":     "4 of 0, needs 0, allows 0: InsufficientPods",
	})
	for _, pod := range []string{"scaled0", "inert0", "bare0"} {
		check(t, c.pods.Delete(t.Context(), pod, metav1.DeleteOptions{}))
	}
	want(map[string]string{
		"count":  "3 of 4, needs 1, allows 2: SufficientPods",
		"scaled": "3 of 6, needs 3, allows 0: InsufficientPods",
		"inert":  "3 of 5, needs 2, allows 1: SufficientPods",
	})
}

func TestBudgetsAgreeWithARecountAfterRandomChanges(t *testing.T) {
	c, random := newCluster(t), rand.New(rand.NewPCG(1, 2))
	budgets := c.client.PolicyV1().PodDisruptionBudgets("default")
	notA := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"a"}}}}
	for name, selector := range map[string]*metav1.LabelSelector{"fickle": ofApp("a"), "others": notA, "all": {}} {
		c.add(t, newBudget(name, policyv1.PodDisruptionBudgetSpec{Selector: selector, MinAvailable: new(intstr.FromInt32(1))}))
	}
	for step := range 300 {
		name, app := fmt.Sprint("pod-", random.IntN(12)), string(rune('a'+random.IntN(3)))
		var err error
		switch random.IntN(6) {
		case 0, 1:
			_, err = c.pods.Create(t.Context(), newPod(name), metav1.CreateOptions{})
		case 2:
			err = c.bind(t.Context(), name, "node")
		case 3:
			_, err = c.pods.Patch(t.Context(), name, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"app":%q}}}`, app), metav1.PatchOptions{})
		case 4:
			err = c.pods.Delete(t.Context(), name, metav1.DeleteOptions{})
		case 5:
			_, err = budgets.Patch(t.Context(), "fickle", types.MergePatchType, fmt.Appendf(nil, `{"spec":{"selector":{"matchLabels":{"app":%q}}}}`, app), metav1.PatchOptions{})
		}
		if !apierrors.IsNotFound(err) && !apierrors.IsAlreadyExists(err) && !apierrors.IsConflict(err) {
			check(t, err)
		}
		if step%10 == 9 {
			c.recount(t, "fickle", "others", "all")
		}
	}
}

func (c cluster) recount(t *testing.T, budgets ...string) {
	t.Helper()
	for _, name := range budgets {
		budget := c.budget(t, name)
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		check(t, err)
		count := func(fields string) int32 {
			var list *corev1.PodList
			list, err = c.pods.List(t.Context(), metav1.ListOptions{LabelSelector: selector.String(), FieldSelector: fields})
			check(t, err)
			return int32(len(list.Items))
		}
		wantEqual(t, []int32{budget.Status.ExpectedPods, budget.Status.CurrentHealthy}, []int32{count(""), count("spec.nodeName!=")})
	}
}
