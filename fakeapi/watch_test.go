package fakeapi_test

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

func (c cluster) watch(t *testing.T, opts metav1.ListOptions) watch.Interface {
	t.Helper()
	watcher, err := c.pods.Watch(t.Context(), opts)
	check(t, err)
	t.Cleanup(watcher.Stop)
	return watcher
}

// wantEvents takes lines such as "ADDED a", and returns the version of each event.
func wantEvents(t *testing.T, watcher watch.Interface, want ...string) (versions []string) {
	t.Helper()
	for _, line := range want {
		event := <-watcher.ResultChan()
		pod, ok := event.Object.(*corev1.Pod)
		if !ok || string(event.Type)+" "+pod.Name != line {
			t.Fatalf("got %s %v, want %s", event.Type, event.Object, line)
		}
		versions = append(versions, pod.ResourceVersion)
	}
	return versions
}

func TestAWatchResumesAfterAnyEvent(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		c.create(t, newPod("a"))
		watcher := c.watch(t, metav1.ListOptions{})
		_, err := c.core.Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: named("node")}, metav1.CreateOptions{})
		check(t, err)
		check(t, c.bind(t.Context(), "a", "node"))
		check(t, c.pods.Delete(t.Context(), "a", metav1.DeleteOptions{}))
		c.create(t, newPod("b"))

		events := []string{"ADDED a", "MODIFIED a", "DELETED a", "ADDED b"}
		for i, version := range wantEvents(t, watcher, events...) {
			wantEvents(t, c.watch(t, metav1.ListOptions{ResourceVersion: version}), events[i+1:]...)
		}
	})
}

func TestObjectsEnterAndLeaveASelection(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		watcher := c.watch(t, metav1.ListOptions{LabelSelector: "app", FieldSelector: "spec.nodeName="})
		c.create(t, newPod("a"))
		labelled, err := c.pods.Patch(t.Context(), "a", types.MergePatchType, []byte(`{"metadata":{"labels":{"app":"web"}}}`), metav1.PatchOptions{})
		check(t, err)
		check(t, c.bind(t.Context(), "a", "node"))
		versions := wantEvents(t, watcher, "ADDED a", "DELETED a")
		if bound := c.get(t, "a"); versions[0] != labelled.ResourceVersion || versions[1] != bound.ResourceVersion {
			t.Errorf("got the versions %v, want %s and %s", versions, labelled.ResourceVersion, bound.ResourceVersion)
		}
	})
}

func TestAnInformerSyncsFromAStreamingList(t *testing.T) {
	inBothFormats(t, func(t *testing.T, c cluster) {
		c.create(t, newPod("before"))
		informer := cache.NewSharedInformer(&cache.ListWatch{
			ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				t.Error("the informer fell back to a plain list")
				return nil, errors.ErrUnsupported
			},
			WatchFuncWithContext: c.pods.Watch,
		}, &corev1.Pod{}, 0)
		added := make(chan string, 2)
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(pod any) { added <- pod.(*corev1.Pod).Name }})
		check(t, err)
		go informer.RunWithContext(t.Context())

		first := <-added
		c.create(t, newPod("after"))
		if second := <-added; first != "before" || second != "after" {
			t.Errorf("the informer added %s and %s", first, second)
		}
	})
}

func TestVersionsThatCannotBeServed(t *testing.T) {
	for _, contentType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		opts := onSharedEtcd(t)
		c := start(t, opts, contentType)
		old, last := c.create(t, newPod("a")).ResourceVersion, c.create(t, newPod("b")).ResourceVersion
		check(t, c.Close())
		c = start(t, opts, contentType)

		event := <-c.watch(t, metav1.ListOptions{ResourceVersion: old}).ResultChan()
		if err := apierrors.FromObject(event.Object); event.Type != watch.Error || !apierrors.IsResourceExpired(err) {
			t.Errorf("from before the restart: got %s %v, want 410", event.Type, err)
		}
		c.create(t, newPod("c"))
		wantEvents(t, c.watch(t, metav1.ListOptions{ResourceVersion: last}), "ADDED c")

		err := c.core.RESTClient().Get().Resource("pods").Param("resourceVersion", "1000").MaxRetries(0).Do(t.Context()).Error()
		if !apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) {
			t.Errorf("from the future: got %v, want the version called too large", err)
		}
	}
}

func TestAWatchEndsAtItsTimeout(t *testing.T) {
	watcher := newCluster(t).watch(t, metav1.ListOptions{TimeoutSeconds: new(int64(1))})
	if event, open := <-watcher.ResultChan(); open {
		t.Errorf("got %v, want a clean end", event)
	}
}
