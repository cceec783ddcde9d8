package registry

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/keyspace"
)

func emptyNamespace(r *Registry, tx store.Tx, object Object, dryRun bool) error {
	namespace := object.(*corev1.Namespace)
	if slices.Contains(apidefaults.SystemNamespaces, namespace.Name) {
		return apierrors.NewForbidden(corev1.Resource(namespaces), namespace.Name, errors.New("this namespace may not be deleted"))
	}
	inside := func(key keyspace.ObjectKey) bool {
		_, name, _ := key.Split()
		return name == namespace.Name
	}
	for _, resource := range r.resources {
		for _, key := range slices.Sorted(slices.Values(tx.Keys(resource.Plural, inside))) {
			_, _, name := key.Split()
			if _, err := r.delete(tx, Ref{resource, namespace.Name, name}, metav1.Preconditions{}, dryRun); err != nil {
				return err
			}
		}
	}
	return nil
}
