package moving

import (
	"context"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/protofield"
)

// objectName identifies an object among those of its kind.
type objectName = apiext.PodName

func nameOf(object []byte) objectName {
	return objectName{Namespace: string(protofield.Namespace.Bytes(object)), Name: string(protofield.Name.Bytes(object))}
}

// view is the cluster as the watches have shown it. It decodes a few fields of each object.
type view struct {
	pods map[objectName]*pod
	// nodes also has those that are gone, yet to join, or only named by a pod.
	nodes map[string]*node
	// objects has a map for each of apikinds.Supporting. They are followed only for controllers.
	objects []map[objectName]*stored
	changes uint64
	// pending counts the pods without a node.
	pending int
	size    clusterSize
}

func newView() view { return view{pods: map[objectName]*pod{}, nodes: map[string]*node{}} }

// follow returns once the view has the cluster, and keeps it up to date until ctx ends.
func (s *Stage) follow(ctx context.Context) error {
	version, err := s.watch(ctx, nodeResource, s.seeNode, s.relistNodes)
	if err != nil {
		return err
	}
	s.nodesListed, _ = strconv.ParseUint(version, 10, 64) // fakeapi's are numbers.
	if _, err := s.watch(ctx, podResource, s.seePod, s.relistPods); err != nil || len(s.controllers) == 0 {
		return err
	}
	for _, kind := range apikinds.Supporting {
		objects := map[objectName]*stored{}
		s.locked(func() { s.objects = append(s.objects, objects) })
		see := func(change watch.EventType, object []byte) {
			if change == watch.Deleted {
				delete(objects, nameOf(object))
			} else {
				objects[nameOf(object)] = store(object)
			}
		}
		relist := func(listed [][]byte) {
			clear(objects)
			for _, object := range listed {
				see(watch.Added, object)
			}
		}
		if _, err := s.watch(ctx, kind.GroupVersion().WithResource(kind.Plural), see, relist); err != nil {
			return err
		}
	}
	return nil
}

// watch calls see and relist under the lock. It returns the version of the first list.
func (s *Stage) watch(ctx context.Context, resource schema.GroupVersionResource, see apiwatch.Handler, relist apiwatch.Relister) (string, error) {
	collection := apiwatch.Collection{Client: s.client, Resource: resource}
	listed, version, err := collection.List(ctx)
	if err != nil {
		return "", err
	}
	s.locked(func() { relist(listed) })
	ctx = apiwatch.WithRelister(ctx, func(listed [][]byte) { s.locked(func() { relist(listed) }) })
	w, err := collection.Watch(ctx, version)
	if err != nil {
		return "", err
	}
	s.tasks.Go(func() {
		s.report(ctx, w.Run(ctx, func(change watch.EventType, object []byte) {
			s.mu.Lock()
			defer s.mu.Unlock()
			see(change, object)
		}))
	})
	return version, nil
}
