package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/podstorm/podstorm/internal/apikinds"
)

var (
	nodeKind = apikinds.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Node"), Plural: "nodes"}
	podKind  = apikinds.Kind{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Pod"), Plural: "pods", Namespaced: true}
	// Admission wants a runtime class behind each pod's overhead. No scheduler reads it.
	runtimeKind = apikinds.Kind{GroupVersionKind: nodev1.SchemeGroupVersion.WithKind("RuntimeClass"), Plural: "runtimeclasses"}

	schedulingKinds = append(slices.Clone(apikinds.Supporting), nodeKind, podKind)
)

func kindOf(object apikinds.Object) apikinds.Kind {
	switch object.(type) {
	case *corev1.Node:
		return nodeKind
	case *corev1.Pod:
		return podKind
	case *nodev1.RuntimeClass:
		return runtimeKind
	}
	return apikinds.Supporting[slices.IndexFunc(apikinds.Supporting, func(k apikinds.Kind) bool { return k.Holds(object) })]
}

func collection(kind apikinds.Kind, namespace string) string {
	root := path.Join("/apis", kind.Group, kind.Version)
	if kind.Group == "" {
		root = "/api/v1"
	}
	if namespace != "" {
		root = path.Join(root, "namespaces", namespace)
	}
	return path.Join(root, kind.Plural)
}

// shared kinds are alike in every case and outlive it, since admission keeps its own cache of them.
func shared(kind apikinds.Kind) bool {
	return kind.Kind == "Namespace" || kind.Kind == "PriorityClass" || kind == runtimeKind
}

func createAll(ctx context.Context, client rest.Interface, objects Objects) error {
	for _, kind := range append([]apikinds.Kind{runtimeKind}, schedulingKinds...) {
		var group errgroup.Group
		group.SetLimit(16)
		for _, object := range objects {
			if kindOf(object) == kind {
				group.Go(func() error { return create(ctx, client, object) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// create also gives the object its status and begins its deletion, if it has them.
func create(ctx context.Context, client rest.Interface, object apikinds.Object) error {
	kind := kindOf(object)
	home := collection(kind, object.GetNamespace())
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	// Admission forbids a pod until it has seen the pod's priority class.
	err = retry.OnError(wait.Backoff{Steps: 50, Duration: 100 * time.Millisecond}, apierrors.IsForbidden, func() error {
		return client.Post().AbsPath(home).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx).Error()
	})
	if apierrors.IsAlreadyExists(err) && shared(kind) {
		return nil
	}
	if err == nil && needsStatus(object) {
		err = patchStatus(ctx, client, path.Join(home, object.GetName(), "status"), body)
	}
	if err == nil && object.GetDeletionTimestamp() != nil {
		err = client.Delete().AbsPath(home, object.GetName()).Do(ctx).Error()
	}
	if err != nil {
		return fmt.Errorf("create %s %s: %w", kind.Kind, object.GetName(), err)
	}
	return nil
}

func needsStatus(object apikinds.Object) bool {
	if pod, ok := object.(*corev1.Pod); ok {
		return pod.Status.Phase != "" || pod.Status.NominatedNodeName != ""
	}
	return slices.Contains([]string{"PersistentVolume", "PersistentVolumeClaim", "PodDisruptionBudget"}, kindOf(object).Kind)
}

func patchStatus(ctx context.Context, client rest.Interface, path string, object []byte) error {
	var part struct {
		Status json.RawMessage `json:"status"`
	}
	if err := json.Unmarshal(object, &part); err != nil {
		return err
	}
	patch, err := json.Marshal(part)
	if err != nil {
		return err
	}
	return client.Patch(types.MergePatchType).AbsPath(path).Body(patch).Do(ctx).Error()
}

func listAll(ctx context.Context, client rest.Interface) (objects Objects, err error) {
	for _, kind := range schedulingKinds {
		list, err := client.Get().AbsPath(collection(kind, "")).Do(ctx).Get()
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", kind.Plural, err)
		}
		items, err := meta.ExtractList(list)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			object := item.(apikinds.Object)
			object.SetManagedFields(nil)
			objects = append(objects, object)
		}
	}
	return objects, nil
}
