package worker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apikinds"
)

const feedCapacity = 1024

// change applies one watch event or list.
type change func(*engine.Scheduler)

// feed carries changes from the watches to the scheduler's goroutine.
type feed struct {
	changes chan change
	// unlisted counts the kinds whose first list is yet to be applied.
	unlisted int
}

func (f *feed) send(ctx context.Context, c change) {
	select {
	case f.changes <- c:
	case <-ctx.Done():
	}
}

// kind says how the objects of one resource reach the scheduler.
type kind[T metav1.Object] struct {
	resource schema.GroupVersionResource
	example  T
	set      func(*engine.Scheduler, T)
	remove   func(*engine.Scheduler, T)
	replace  func(*engine.Scheduler, []T)
	// order sorts a list, which a streaming list would leave in random order.
	order func(a, b T) int
}

var (
	nodes = kind[*corev1.Node]{
		resource: corev1.SchemeGroupVersion.WithResource("nodes"),
		example:  &corev1.Node{},
		set:      (*engine.Scheduler).SetNode,
		remove:   func(s *engine.Scheduler, node *corev1.Node) { s.DeleteNode(node.Name) },
		replace:  (*engine.Scheduler).ReplaceNodes,
		order:    func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) },
	}
)

func supporting(k apikinds.Kind) kind[metav1.Object] {
	return kind[metav1.Object]{
		resource: k.GroupVersion().WithResource(k.Plural),
		example:  k.New(),
		set:      (*engine.Scheduler).SetObject,
		remove:   (*engine.Scheduler).DeleteObject,
		replace:  func(s *engine.Scheduler, objects []metav1.Object) { s.ReplaceObjects(k.New(), objects) },
		order: func(a, b metav1.Object) int {
			return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
		},
	}
}

// source is a kind of any Go type.
type source interface {
	resourceID() schema.GroupVersionResource
	follow(ctx context.Context, api *client, f *feed, tasks *sync.WaitGroup)
}

func sources() []source {
	all := []source{nodes}
	for _, k := range apikinds.Supporting {
		// Pods carry their priority, and a scheduler's role may not read the classes.
		if !k.Holds(&schedulingv1.PriorityClass{}) {
			all = append(all, supporting(k))
		}
	}
	return all
}

func (k kind[T]) resourceID() schema.GroupVersionResource { return k.resource }

// follow lists and watches until ctx ends, resuming or listing again as needed.
func (k kind[T]) follow(ctx context.Context, api *client, f *feed, tasks *sync.WaitGroup) {
	f.unlisted++
	tasks.Go(func() {
		reflectInto(ctx, api, k.resource, metav1.NamespaceAll, "", k.example, &relay[T]{kind: k, send: func(c change) { f.send(ctx, c) }, feed: f})
	})
}

// reflectInto keeps store up to date until ctx ends. Its backoff stays under a second, where client-go's reaches a minute.
func reflectInto(ctx context.Context, api *client, resource schema.GroupVersionResource, namespace, labels string, example metav1.Object, store cache.ReflectorStore) {
	log := klog.FromContext(ctx)
	narrow := func(o *metav1.ListOptions) { o.LabelSelector = labels }
	lister := cache.NewFilteredListWatchFromClient(groupReader{api, resource.GroupVersion()}, resource.Resource, namespace, narrow)
	cache.NewReflectorWithOptions(lister, example, store, cache.ReflectorOptions{
		Name:    resource.Resource,
		Logger:  &log,
		Backoff: &wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 5, Cap: 500 * time.Millisecond, Jitter: 0.5},
	}).RunWithContext(ctx)
}

// relay is a Reflector's store that keeps nothing: the scheduler's cache is the only copy.
type relay[T metav1.Object] struct {
	kind   kind[T]
	feed   *feed
	send   func(change)
	listed bool
}

func (r *relay[T]) Add(object any) error { return r.Update(object) }

func (r *relay[T]) Update(object any) error {
	r.send(func(s *engine.Scheduler) { r.kind.set(s, object.(T)) })
	return nil
}

func (r *relay[T]) Delete(object any) error {
	r.send(func(s *engine.Scheduler) { r.kind.remove(s, object.(T)) })
	return nil
}

func (r *relay[T]) Replace(objects []any, _ string) error {
	list := make([]T, len(objects))
	for i, object := range objects {
		list[i] = object.(T)
	}
	slices.SortFunc(list, r.kind.order)
	first := !r.listed
	r.listed = true
	r.send(func(s *engine.Scheduler) {
		r.kind.replace(s, list)
		if first {
			r.feed.unlisted--
		}
	})
	return nil
}

func (*relay[T]) Resync() error { return nil }
