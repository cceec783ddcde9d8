package fakeapi_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apivalidation/apitest"
)

func TestEveryListedKindIsFoundThroughDiscoveryAndServed(t *testing.T) {
	c, cases := newCluster(t), apitest.Cases(t)
	groups, err := restmapper.GetAPIGroupResources(c.client.Discovery())
	check(t, err)
	for _, kind := range slices.Concat(apikinds.Supporting, apikinds.Workloads) {
		t.Run(kind.Kind, func(t *testing.T) {
			mapping, err := restmapper.NewDiscoveryRESTMapper(groups).RESTMapping(kind.GroupKind())
			check(t, err)
			if namespaced := mapping.Scope == meta.RESTScopeNamespace; namespaced != kind.Namespaced {
				t.Fatalf("discovery says namespaced: %v", namespaced)
			}
			var object unstructured.Unstructured
			valid := slices.IndexFunc(cases, func(c apitest.Case) bool { return c.Resource == kind.Plural && c.Answer.Stored != nil })
			check(t, object.UnmarshalJSON(cases[valid].Create))
			objects := dynamic.NewForConfigOrDie(c.RESTConfig()).Resource(mapping.Resource).Namespace(object.GetNamespace())
			labelled, err := objects.Watch(t.Context(), metav1.ListOptions{LabelSelector: "seen"})
			check(t, err)
			defer labelled.Stop()

			_, err = objects.Create(t.Context(), &object, metav1.CreateOptions{})
			check(t, err)
			check(t, c.Settle(t.Context()))
			_, err = objects.Patch(t.Context(), object.GetName(), types.StrategicMergePatchType, []byte(`{"metadata":{"labels":{"seen":"yes"}}}`), metav1.PatchOptions{})
			check(t, err)
			check(t, objects.Delete(t.Context(), object.GetName(), metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
			for _, want := range []watch.EventType{watch.Added, watch.Deleted} {
				if event := <-labelled.ResultChan(); event.Type != want || event.Object.GetObjectKind().GroupVersionKind() != kind.GroupVersionKind {
					t.Fatalf("got %+v, want %s", event, want)
				}
			}
		})
	}
}

func TestPodsGetThePriorityOfTheirClass(t *testing.T) {
	c := newCluster(t)
	classes := c.client.SchedulingV1().PriorityClasses()
	ofClass := func(name, class string) *corev1.Pod {
		pod := newPod(name)
		pod.Spec.PriorityClassName = class
		return pod
	}
	c.add(t, ofClass("early", ""),
		&schedulingv1.PriorityClass{ObjectMeta: named("usual"), Value: 5, GlobalDefault: true}, ofClass("late", ""),
		&schedulingv1.PriorityClass{ObjectMeta: named("meek"), Value: 9, PreemptionPolicy: new(corev1.PreemptNever)}, ofClass("meek", "meek"),
		ofClass("system", "system-node-critical"))
	type outcome struct {
		class    string
		priority int32
		policy   corev1.PreemptionPolicy
	}
	for name, want := range map[string]outcome{
		"early": {"", 0, corev1.PreemptLowerPriority}, "late": {"usual", 5, corev1.PreemptLowerPriority},
		"meek": {"meek", 9, corev1.PreemptNever}, "system": {"system-node-critical", 2000001000, corev1.PreemptLowerPriority},
	} {
		spec := c.get(t, name).Spec
		if got := (outcome{spec.PriorityClassName, *spec.Priority, *spec.PreemptionPolicy}); got != want {
			t.Errorf("pod %s: got %v, want %v", name, got, want)
		}
	}

	_, err := classes.Create(t.Context(), &schedulingv1.PriorityClass{ObjectMeta: named("second"), GlobalDefault: true}, metav1.CreateOptions{})
	wantReason(t, err, metav1.StatusReasonForbidden)
	wantReason(t, classes.Delete(t.Context(), "system-cluster-critical", metav1.DeleteOptions{}), metav1.StatusReasonForbidden)
	check(t, classes.Delete(t.Context(), "meek", metav1.DeleteOptions{}))
	boastful := ofClass("boastful", "usual")
	boastful.Spec.Priority = new(int32(6))
	for _, pod := range []*corev1.Pod{ofClass("orphan", "meek"), boastful} {
		_, err = c.pods.Create(t.Context(), pod, metav1.CreateOptions{})
		wantReason(t, err, metav1.StatusReasonForbidden)
	}
	_, err = c.pods.Update(t.Context(), ofClass("meek", "meek"), metav1.UpdateOptions{})
	if check(t, err); *c.get(t, "meek").Spec.Priority != 9 {
		t.Error("an update that left the priority out has changed it")
	}
}

func TestTheWritesOfAPreemption(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		c.add(t, newPod("victim"), newPod("preemptor"))
		check(t, c.bind(t.Context(), "victim", "node"))
		patch := func(name, status string) *corev1.Pod {
			pod, err := c.pods.Patch(t.Context(), name, types.StrategicMergePatchType, []byte(`{"status":`+status+`}`), metav1.PatchOptions{}, "status")
			check(t, err)
			return pod
		}
		victim := patch("victim", `{"conditions":[{"type":"DisruptionTarget","status":"True"}]}`)
		if len(victim.Status.Conditions) != 2 {
			t.Errorf("got %+v, want DisruptionTarget beside PodScheduled", victim.Status.Conditions)
		}
		wantReason(t, c.pods.Delete(t.Context(), "victim", *metav1.NewPreconditionDeleteOptions("other")), metav1.StatusReasonConflict)
		check(t, c.pods.Delete(t.Context(), "victim", *metav1.NewPreconditionDeleteOptions(string(victim.UID))))
		c.wantPods(t, metav1.ListOptions{}, "preemptor")

		nominated := metav1.ListOptions{FieldSelector: "status.nominatedNodeName=node"}
		patch("preemptor", `{"nominatedNodeName":"node"}`)
		c.wantPods(t, nominated, "preemptor")
		patch("preemptor", `{"nominatedNodeName":null}`)
		c.wantPods(t, nominated)
	})
}
