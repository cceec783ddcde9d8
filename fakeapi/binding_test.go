package fakeapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/podstorm/podstorm/internal/apiext"
)

func TestBinding(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		c.create(t, newPod("a"))
		wantReason(t, c.bind(t.Context(), "a", ""), metav1.StatusReasonInvalid)
		wantReason(t, c.bind(t.Context(), "absent", "node"), metav1.StatusReasonNotFound)
		check(t, c.bind(t.Context(), "a", "first"))
		wantReason(t, c.bind(t.Context(), "a", "second"), metav1.StatusReasonConflict)

		pod := c.get(t, "a")
		scheduled := func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue
		}
		if pod.Spec.NodeName != "first" || !slices.ContainsFunc(pod.Status.Conditions, scheduled) {
			t.Errorf("got %q and %v, want it scheduled on first", pod.Spec.NodeName, pod.Status.Conditions)
		}
	})
}

func TestTheBindingsResource(t *testing.T) {
	onEither(t, eitherTest{"binds once", func(t *testing.T, c either) {
		const bindings = "/api/v1/namespaces/default/bindings"
		c.create(t, newPod("a"))
		c.ask(t, 422, "PATCH "+podsPath+"/a", `{"spec":{"nodeName":"edited"}}`)
		c.ask(t, 404, "GET "+bindings+"/a", "")
		c.ask(t, 404, "POST "+bindings, `{"metadata":{"name":"absent"},"target":{"name":"first"}}`)
		wantEqual(t, c.ask(t, 201, "POST "+bindings, `{"metadata":{"name":"a"},"target":{"name":"first"}}`).Kind, "Status")
		c.ask(t, 409, "POST "+bindings, `{"metadata":{"name":"a"},"target":{"name":"second"}}`)
		c.ask(t, 422, "PATCH "+podsPath+"/a", `{"spec":{"nodeName":"edited"}}`)
		wantEqual(t, c.get(t, "a").Spec.NodeName, "first")
	}})
}

func TestAnAppliedBindingIsAnsweredAndLeavesThePodsLastConfiguration(t *testing.T) {
	c, pod := newCluster(t), newPod("a")
	pod.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "pod"}
	c.create(t, pod)
	binding := &corev1.Binding{ObjectMeta: named("a"), Target: corev1.ObjectReference{Name: "node"}}
	binding.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "binding"}
	var answer corev1.Binding
	check(t, c.core.RESTClient().Post().Namespace("default").Resource("bindings").Body(binding).Do(t.Context()).Into(&answer))
	wantEqual(t, answer.Target, binding.Target)
	wantEqual(t, c.get(t, "a").Annotations, pod.Annotations)
}

func TestOneOfRacingBindingsWins(t *testing.T) {
	c := newCluster(t)
	c.create(t, newPod("a"))
	outcomes := make([]error, 32)
	var group sync.WaitGroup
	for i := range outcomes {
		group.Go(func() { outcomes[i] = c.bind(t.Context(), "a", fmt.Sprint("node-", i)) })
	}
	group.Wait()
	winner := c.get(t, "a").Spec.NodeName
	for i, err := range outcomes {
		if fmt.Sprint("node-", i) == winner {
			check(t, err)
		} else {
			wantReason(t, err, metav1.StatusReasonConflict)
		}
	}
}

func (c cluster) bindBatch(t testing.TB, items []apiext.Binding) (apiext.BatchResult, error) {
	return c.postBatch(t, apiext.BindingBatch{Items: items})
}

func (c cluster) postBatch(t testing.TB, batch apiext.BindingBatch) (result apiext.BatchResult, err error) {
	body, err := json.Marshal(batch)
	check(t, err)
	answer := c.core.RESTClient().Post().AbsPath(apiext.BatchPath).SetHeader("Content-Type", "application/json").Body(body).Do(t.Context())
	if body, err = answer.Raw(); err != nil {
		return result, answer.Error()
	}
	return result, json.Unmarshal(body, &result)
}

func TestEachItemOfABatchStandsAlone(t *testing.T) {
	c, gated, annotated := newCluster(t), newPod("gated"), newPod("a")
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "wait"}}
	annotated.Annotations = map[string]string{"old": "kept"}
	c.create(t, gated)
	c.create(t, newPod("b"))
	uid := c.create(t, annotated).UID

	result, err := c.bindBatch(t, []apiext.Binding{
		{Namespace: "default", Name: "a", UID: uid, Node: "first", Annotations: map[string]string{"new": "added"}},
		{Namespace: "default", Name: "a", Node: "second"},
		{Namespace: "default", Name: "absent", Node: "first"},
		{Namespace: "default", Name: "gated", Node: "first"},
		{Namespace: "default", Name: "b", UID: uid, Node: "second"},
		{Namespace: "default", Name: "b"},
		{Namespace: "default", Name: "b", Node: "first"},
	})
	check(t, err)
	codes := map[int]int32{}
	for _, refusal := range result.Refused {
		codes[refusal.Index] = refusal.Status.Code
	}
	if want := map[int]int32{1: 409, 2: 404, 3: 409, 4: 409, 5: 422}; !maps.Equal(codes, want) {
		t.Errorf("got the refusals %v, want %v", codes, want)
	}
	c.wantPods(t, metav1.ListOptions{FieldSelector: "spec.nodeName=first"}, "a", "b")
	if got := c.get(t, "a").Annotations; !maps.Equal(got, map[string]string{"old": "kept", "new": "added"}) {
		t.Errorf("got the annotations %v, want the old and the new", got)
	}

	_, err = c.bindBatch(t, make([]apiext.Binding, apiext.MaxBatch+1))
	wantReason(t, err, metav1.StatusReasonRequestEntityTooLarge)
}

func TestDiscoveryAdvertisesBindings(t *testing.T) {
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(newCluster(t).RESTConfig()).ServerGroupsAndResources()
	check(t, err)
	var served []string
	for _, list := range lists {
		for _, resource := range list.APIResources {
			served = append(served, list.GroupVersion+" "+resource.Name)
		}
	}
	for _, want := range []string{"v1 pods", "v1 pods/binding", "v1 bindings", "v1 pods/eviction", "apps/v1 deployments/scale", "v1 nodes/status", "podstorm.io/v1 bindingbatches", "podstorm.io/v1 bindingbatches/checked"} {
		if !slices.Contains(served, want) {
			t.Errorf("%q is not among %q", want, served)
		}
	}
}
