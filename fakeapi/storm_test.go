package fakeapi_test

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiext"
)

func TestCreateOnceNeverBringsAPodBack(t *testing.T) {
	offer := func(c cluster) {
		refusals, err := c.CreateOnce(t.Context(), "storm", []fakeapi.Arrival{
			{Slot: 0, Object: newPod("a")}, {Slot: 1, Object: newPod("b")}, {Slot: 0, Object: newPod("a")},
		})
		check(t, errors.Join(err, errors.Join(refusals...)))
	}
	opts := onSharedEtcd(t)
	c := start(t, opts, runtime.ContentTypeProtobuf)
	offer(c)
	check(t, c.pods.Delete(t.Context(), "a", metav1.DeleteOptions{}))
	offer(c)
	check(t, c.Close())
	c = start(t, opts, runtime.ContentTypeProtobuf)
	offer(c)
	c.wantPods(t, metav1.ListOptions{}, "b")
}

func TestCreateOnceRefusesObjectsOneByOne(t *testing.T) {
	c := newCluster(t)
	refusals, err := c.CreateOnce(t.Context(), "storm", []fakeapi.Arrival{
		{Slot: 0, Object: newPod("Invalid")}, {Slot: 1, Object: newPod("a")}, {Slot: 2, Object: newPod("a")},
		{Slot: 3, Object: &corev1.Secret{}}, {Slot: 4, Object: newPod("b")},
	})
	check(t, err)
	check(t, errors.Join(refusals[1], refusals[4]))
	wantReason(t, refusals[0], metav1.StatusReasonInvalid)
	wantReason(t, refusals[2], metav1.StatusReasonAlreadyExists)
	wantReason(t, refusals[3], metav1.StatusReasonBadRequest)
	c.wantPods(t, metav1.ListOptions{}, "a", "b")
}

// BenchmarkCreateAndBind is the server's share of a pod in a storm, with etcd's and without watchers.
func BenchmarkCreateAndBind(b *testing.B) {
	const group = 250
	c, slot := newCluster(b), uint64(0)
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("500Mi")}
	arrivals, bindings := make([]fakeapi.Arrival, group), make([]apiext.Binding, group)
	for b.Loop() {
		for i := range group {
			pod := newPod(fmt.Sprint("pod-", slot))
			pod.Spec.Containers[0].Resources.Requests = requests.DeepCopy()
			arrivals[i] = fakeapi.Arrival{Slot: slot, Object: pod}
			bindings[i] = apiext.Binding{Namespace: pod.Namespace, Name: pod.Name, Node: "node"}
			slot++
		}
		_, err := c.CreateOnce(b.Context(), "storm", arrivals)
		check(b, err)
		result, err := c.bindBatch(b, bindings)
		if check(b, err); len(result.Refused) > 0 {
			b.Fatal(result.Refused[0])
		}
	}
	b.ReportMetric(float64(slot)/b.Elapsed().Seconds(), "pods/s")
}
