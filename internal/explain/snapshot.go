package explain

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/manifest/dump"
)

// Snapshot is a cluster at one moment. The zero Snapshot is empty.
type Snapshot struct {
	objects []apikinds.Object // in order of arrival, which is the order of a search
	index   map[identity]int
	// whole says that no kind was left out: an API server was asked for each, or a profile describes the cluster.
	whole bool
	// unreadable holds the plurals of the kinds that an API server would not list.
	unreadable []string
}

type identity struct {
	kind            reflect.Type
	namespace, name string
}

func identityOf(object metav1.Object) identity {
	return identity{reflect.TypeOf(object), object.GetNamespace(), object.GetName()}
}

// Add takes over a node, a pod or a supporting object. It replaces one of the same kind and name.
func (s *Snapshot) Add(object apikinds.Object) {
	if object.GetUID() == "" {
		complete(object)
	}
	if pod, is := object.(*corev1.Pod); is {
		slim(pod)
	}
	if s.index == nil {
		s.index = map[identity]int{}
	}
	if i, known := s.index[identityOf(object)]; known {
		s.objects[i] = object
		return
	}
	s.index[identityOf(object)] = len(s.objects)
	s.objects = append(s.objects, object)
}

// Fetch lists a cluster, and writes nothing to it.
func Fetch(ctx context.Context, config *rest.Config) (s *Snapshot, err error) {
	s = &Snapshot{whole: true}
	if s.unreadable, err = dump.Fetch(ctx, config, s.Add); err != nil {
		return nil, err
	}
	return s, nil
}

func complete(object apikinds.Object) {
	dump.Complete(object)
	object.SetUID(madeUpUID(fmt.Sprintf("%T", object), object))
}

// slim drops the bulky parts of a pod that no scheduler reads.
func slim(pod *corev1.Pod) {
	pod.Annotations, pod.ManagedFields, pod.Spec.EphemeralContainers = nil, nil, nil
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			containers[i] = corev1.Container{Name: c.Name, Image: c.Image, Ports: c.Ports, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
		}
	}
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		volume.Projected, volume.ConfigMap, volume.Secret, volume.DownwardAPI = nil, nil, nil, nil
	}
}

func all[T apikinds.Object](s *Snapshot) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, object := range s.objects {
			if typed, is := object.(T); is && !yield(typed) {
				return
			}
		}
	}
}

func find[T apikinds.Object](s *Snapshot, namespace, name string) (object T, found bool) {
	i, found := s.index[identity{reflect.TypeFor[T](), namespace, name}]
	if !found {
		return object, false
	}
	return s.objects[i].(T), true
}

func has[T apikinds.Object](s *Snapshot) bool {
	for range all[T](s) {
		return true
	}
	return false
}

// HasNodes is false for a snapshot in which nothing could fit.
func (s *Snapshot) HasNodes() bool { return has[*corev1.Node](s) }
