package foreign

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
)

const (
	cleanCure = "remove them with loadgen clean and the same --kubeconfig"
	// cleanPatience is how long a cleanup goes on without getting anywhere.
	cleanPatience = time.Minute
)

// droppable finalizers wait for Podstorm, or for a controller that may not be there.
var droppable = []string{holdFinalizer, "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"}

// Clean removes the objects of every run, and counts them.
func (s *Server) Clean(ctx context.Context) (int, error) { return s.remove(ctx, isolate.Label) }

func (s *Server) refuseLeftovers(ctx context.Context) error {
	for _, resource := range creatable() {
		left, err := list[header](ctx, s.labelled(resource, isolate.Label))
		if err != nil {
			return err
		}
		if len(left) > 0 {
			return fmt.Errorf("the API server has %d %s of the run %s: if that is no longer going, %s", len(left), resource.Resource, left[0].Labels[isolate.Label], cleanCure)
		}
	}
	return nil
}

// cleanup is one removal of all that a selector picks.
type cleanup struct {
	*Server
	deleted map[types.UID]bool
}

func (s *Server) remove(ctx context.Context, selector string) (removed int, err error) {
	c := cleanup{s, map[types.UID]bool{}}
	owned, err := list[corev1.Namespace](ctx, s.labelled(namespaces, selector))
	if err != nil {
		return 0, err
	}
	var collections []apiwatch.Collection
	for _, resource := range creatable() {
		if resource != namespaces {
			collections = append(collections, s.labelled(resource, selector))
		}
	}
	// What the scheduler wrote has no label.
	for _, namespace := range owned {
		collections = append(collections, s.all(events, namespace.Name), s.all(leases, namespace.Name))
	}
	for _, collection := range collections {
		if err := c.empty(ctx, collection); err != nil {
			return len(c.deleted), err
		}
	}
	return len(c.deleted) + len(owned), each(ctx, owned, s.removeNamespace)
}

// empty returns once a list of the collection shows nothing.
func (c cleanup) empty(ctx context.Context, collection apiwatch.Collection) error {
	for progress := time.Now(); ; {
		left, err := list[header](ctx, collection)
		if err != nil || len(left) == 0 {
			return err
		}
		if err := each(ctx, left, func(ctx context.Context, object *header) error {
			return c.erase(ctx, collection.Resource, &object.ObjectMeta)
		}); err != nil {
			return fmt.Errorf("delete %s: %w", collection.Resource.Resource, err)
		}
		before := len(c.deleted)
		for _, object := range left {
			c.deleted[object.UID] = true
		}
		switch {
		case len(c.deleted) > before:
			progress = time.Now()
		case time.Since(progress) > cleanPatience:
			return fmt.Errorf("%s/%s is held by the finalizers %q", collection.Resource.Resource, left[0].Name, left[0].Finalizers)
		default:
			_ = pause(ctx, 200*time.Millisecond) // The next list tells of an interrupt.
		}
	}
}

func (s *Server) erase(ctx context.Context, resource schema.GroupVersionResource, object *metav1.ObjectMeta) error {
	ctx, cancel := context.WithTimeout(ctx, cleanPatience)
	defer cancel()
	kept := slices.DeleteFunc(append([]string{}, object.Finalizers...), func(name string) bool { return slices.Contains(droppable, name) })
	if err := s.delete(ctx, resource, object); err != nil || len(kept) == len(object.Finalizers) {
		return err
	}
	return unlessNotFound(s.patch(ctx, resource, object, mergePatch{Metadata: patchMetadata{Finalizers: kept}}))
}

// delete waits for no kubelet, and spares another object that has taken the name.
func (s *Server) delete(ctx context.Context, resource schema.GroupVersionResource, object *metav1.ObjectMeta) error {
	options := &metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &object.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	err := persist(ctx, func(ctx context.Context) error {
		return s.all(resource, object.Namespace).Request(http.MethodDelete).Name(object.Name).Body(options).Do(ctx).Error()
	})
	if apierrors.IsConflict(err) {
		return nil
	}
	return unlessNotFound(err)
}

// removeNamespace leaves the end to the controller manager, which has objects of its own in there, or else does it.
func (s *Server) removeNamespace(ctx context.Context, namespace *corev1.Namespace) error {
	ctx, cancel := context.WithTimeoutCause(ctx, cleanPatience, errors.New("it is still terminating"))
	defer cancel()
	managed, err := s.isManaged(ctx, namespace.Name)
	if err == nil {
		err = s.delete(ctx, namespaces, &namespace.ObjectMeta)
	}
	for all := s.all(namespaces, ""); err == nil; {
		var now corev1.Namespace
		if err = all.Request(http.MethodGet).Name(namespace.Name).Do(ctx).Into(&now); err != nil {
			break
		}
		if !managed && len(now.Spec.Finalizers) > 0 {
			now.Spec.Finalizers = nil
			err = all.Request(http.MethodPut).Name(now.Name).SubResource("finalize").Body(&now).Do(ctx).Error()
		}
		if err == nil || apierrors.IsConflict(err) {
			err = pause(ctx, 100*time.Millisecond)
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("delete the namespace %s: %w", namespace.Name, err)
}
