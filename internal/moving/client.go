package moving

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/pause"
)

// inFlight is how many requests of a step are open at once. They share commits, so it is about a transaction's worth.
const inFlight = 200

var (
	podResource  = corev1.SchemeGroupVersion.WithResource("pods")
	nodeResource = corev1.SchemeGroupVersion.WithResource("nodes")
	otherKinds   = slices.Concat(apikinds.Supporting, apikinds.Workloads)
)

func resourceOf(object apikinds.Object) schema.GroupVersionResource {
	switch object.(type) {
	case *corev1.Pod:
		return podResource
	case *corev1.Node:
		return nodeResource
	}
	kind := otherKinds[slices.IndexFunc(otherKinds, func(k apikinds.Kind) bool { return k.Holds(object) })]
	return kind.GroupVersion().WithResource(kind.Plural)
}

// each calls do for 0 to count-1, up to limit at once, until one fails.
func each(ctx context.Context, count, limit int, do func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := 0; i < count && inner.Err() == nil; i++ {
		group.Go(func() error { return do(inner, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func (s *Stage) request(verb string, resource schema.GroupVersionResource, namespace string) *rest.Request {
	// The client would sleep for as long as a refusal suggests.
	return apiwatch.Collection{Client: s.client, Resource: resource, Namespace: namespace}.Request(verb).MaxRetries(0)
}

// persist repeats try while the server is busy or away. An earlier attempt may have taken effect.
func (s *Stage) persist(ctx context.Context, try func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	for {
		err := try(limited)
		if !apiwatch.BusyOrAway(err) {
			return err
		}
		if pause.For(limited, look) == nil {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("the API server did not take it within %v (load.timeout): %w", s.patience, err)
	}
}

// create also makes the object's namespace, if that is missing. Encoding writes to the object's kind, so it must not be shared.
func (s *Stage) create(ctx context.Context, object apikinds.Object) error {
	err := s.post(ctx, object)
	if namespace := object.GetNamespace(); apierrors.IsNotFound(err) && namespace != "" {
		if err = s.post(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}); err == nil || apierrors.IsAlreadyExists(err) {
			err = s.post(ctx, object)
		}
	}
	return describe(err, "create", resourceOf(object), object.GetNamespace(), object.GetName())
}

func (s *Stage) post(ctx context.Context, object apikinds.Object) error {
	attempts := 0
	err := s.persist(ctx, func(ctx context.Context) error {
		attempts++
		return s.request(http.MethodPost, resourceOf(object), object.GetNamespace()).Body(object).Do(ctx).Error()
	})
	if attempts > 1 && apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// delete passes over an object that is gone, as patch does.
func (s *Stage) delete(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) error {
	err := s.persist(ctx, func(ctx context.Context) error {
		return s.request(http.MethodDelete, resource, namespace).Name(name).Do(ctx).Error()
	})
	return describe(unlessGone(err), "delete", resource, namespace, name)
}

func (s *Stage) patch(ctx context.Context, resource schema.GroupVersionResource, namespace, name, patch string, subresource ...string) error {
	err := s.persist(ctx, func(ctx context.Context) error {
		request := s.request(http.MethodPatch, resource, namespace).Name(name).SubResource(subresource...)
		return request.SetHeader("Content-Type", string(types.StrategicMergePatchType)).Body([]byte(patch)).Do(ctx).Error()
	})
	return describe(unlessGone(err), "change", resource, namespace, name)
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func describe(err error, verb string, resource schema.GroupVersionResource, namespace, name string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", verb, path.Join(resource.Resource, namespace, name), err)
}
