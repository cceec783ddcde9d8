package foreign

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/pause"
)

const (
	cleanCure = "remove them with loadgen clean and the same --kubeconfig"
	// cleanPatience is how long a cleanup goes on without getting anywhere.
	cleanPatience = time.Minute
)

// droppable finalizers wait for Podstorm, or for a controller that may not be there.
var droppable = []string{holdFinalizer, "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"}

// Removed counts objects by run ID, and then by resource.
type Removed map[string]map[string]int

// Clean removes the objects of every run, or in a dry run only counts them. The count holds even with an error.
func (s *Server) Clean(ctx context.Context, dryRun bool) (Removed, error) {
	return (&cleanup{Server: s, selector: isolate.Label, dryRun: dryRun}).remove(ctx)
}

// cleanup is one removal of what the runs that a selector picks have made.
type cleanup struct {
	*Server
	selector string
	dryRun   bool
	// planned nodes are the run's even if something has taken their taint off.
	planned map[string]*corev1.Node

	mu      sync.Mutex
	deleted map[types.UID]bool
	removed Removed
}

func (c *cleanup) remove(ctx context.Context) (Removed, error) {
	c.deleted, c.removed = map[types.UID]bool{}, Removed{}
	owned, err := c.leftovers(ctx, c.labelled(namespaces, c.selector))
	if err != nil {
		return nil, err
	}
	for _, resource := range creatable() {
		if resource == namespaces {
			continue
		}
		if err := c.empty(ctx, c.labelled(resource, c.selector), (*suspect).run); err != nil {
			return c.removed, err
		}
	}
	// What the scheduler wrote has no label.
	for _, namespace := range owned {
		for _, resource := range []schema.GroupVersionResource{events, leases} {
			if err := c.empty(ctx, c.all(resource, namespace.Name), func(*suspect) string { return namespace.run() }); err != nil {
				return c.removed, err
			}
		}
	}
	return c.removed, each(ctx, owned, func(ctx context.Context, namespace *suspect) (err error) {
		if !c.dryRun {
			err = c.removeNamespace(ctx, &namespace.ObjectMeta)
		}
		if err == nil {
			c.count(namespace.run(), namespaces, namespace.UID)
		}
		return err
	})
}

func (c *cleanup) count(run string, resource schema.GroupVersionResource, object types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.removed[run] == nil {
		c.removed[run] = map[string]int{}
	}
	if !c.deleted[object] {
		c.deleted[object] = true
		c.removed[run][resource.Resource]++
	}
}

// empty returns once a list of the collection shows no leftovers.
func (c *cleanup) empty(ctx context.Context, collection apiwatch.Collection, runOf func(*suspect) string) error {
	for progress := time.Now(); ; {
		left, err := c.leftovers(ctx, collection)
		if err != nil || len(left) == 0 {
			return err
		}
		before := len(c.deleted)
		err = each(ctx, left, func(ctx context.Context, object *suspect) (err error) {
			if !c.dryRun {
				err = c.erase(ctx, collection.Resource, &object.ObjectMeta)
			}
			if err == nil {
				c.count(runOf(object), collection.Resource, object.UID)
			}
			return err
		})
		switch {
		case err != nil:
			return fmt.Errorf("delete %s: %w", collection.Resource.Resource, err)
		case c.dryRun:
			return nil
		case len(c.deleted) > before:
			progress = time.Now()
		case time.Since(progress) > cleanPatience:
			return fmt.Errorf("%s/%s is held by the finalizers %q", collection.Resource.Resource, left[0].Name, left[0].Finalizers)
		default:
			_ = pause.For(ctx, 200*time.Millisecond) // The next list tells of an interrupt.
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
func (s *Server) removeNamespace(ctx context.Context, namespace *metav1.ObjectMeta) error {
	ctx, cancel := context.WithTimeoutCause(ctx, cleanPatience, errors.New("it is still terminating"))
	defer cancel()
	managed, err := s.isManaged(ctx, namespace.Name)
	if err == nil {
		err = s.delete(ctx, namespaces, namespace)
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
			err = pause.For(ctx, 100*time.Millisecond)
		}
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("delete the namespace %s: %w", namespace.Name, err)
}
