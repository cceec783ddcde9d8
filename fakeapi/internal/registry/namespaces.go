package registry

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// emptyNamespace deletes what is in a namespace. Any object that lingers holds the namespace too.
func emptyNamespace(r *Registry, tx store.Tx, object Object, dryRun bool) error {
	namespace := object.(*corev1.Namespace)
	if slices.Contains(apidefaults.SystemNamespaces, namespace.Name) {
		return apierrors.NewForbidden(corev1.Resource(namespaces), namespace.Name, errors.New("this namespace may not be deleted"))
	}
	namespace.Status.Phase = corev1.NamespaceTerminating
	if dryRun || namespace.DeletionTimestamp != nil {
		return nil
	}
	options := &metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for _, resource := range r.resources {
		for _, key := range slices.Sorted(keysIn(tx, resource, namespace.Name)) {
			_, _, name := key.Split()
			if _, err := r.delete(tx, Ref{resource, namespace.Name, name}, options); err != nil {
				return err
			}
		}
	}
	return nil
}

func keysIn(tx store.Tx, resource *Resource, namespace string) iter.Seq[keyspace.ObjectKey] {
	return tx.Keys(resource.Plural, func(key keyspace.ObjectKey) bool {
		_, inside, _ := key.Split()
		return inside == namespace
	})
}

func (r *Registry) isEmpty(tx store.Tx, namespace string) bool {
	for _, resource := range r.resources {
		if !resource.Namespaced {
			continue
		}
		for range keysIn(tx, resource, namespace) {
			return false
		}
	}
	return true
}

// finishNamespace removes a terminating namespace whose last object has gone.
func (r *Registry) finishNamespace(tx store.Tx, name string) error {
	key := keyspace.Key(namespaces, "", name)
	stored := tx.Get(key)
	if protofield.Deletion.Bytes(stored) == nil {
		return nil
	}
	var namespace corev1.Namespace
	if err := namespace.Unmarshal(stored); err != nil || !r.isReleased(tx, &namespace) {
		return err
	}
	_, err := tx.Delete(key, &namespace)
	return err
}

// checkNamespace wants a new object's namespace to exist, and not to be terminating.
func checkNamespace(tx store.Tx, ref Ref) error {
	if !ref.Resource.Namespaced {
		return nil
	}
	stored := tx.Get(keyspace.Key(namespaces, "", ref.Namespace))
	if stored == nil {
		return apierrors.NewNotFound(corev1.Resource(namespaces), ref.Namespace)
	}
	if protofield.Deletion.Bytes(stored) == nil {
		return nil
	}
	err := apierrors.NewForbidden(ref.Resource.GroupResource(), ref.Name,
		fmt.Errorf("unable to create new content in namespace %s because it is being terminated", ref.Namespace))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: corev1.NamespaceTerminatingCause, Field: "metadata.namespace", Message: fmt.Sprintf("namespace %s is being terminated", ref.Namespace),
	}}
	return err
}
