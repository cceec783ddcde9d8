package registry

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// newcomer is a valid object that is not yet stored.
type newcomer struct {
	resource *Resource
	object   Object
	// generated says that the server chose the name, and may choose another.
	generated bool
}

// prepareNew does all of a create that needs no lock.
func prepareNew(resource *Resource, object Object) (newcomer, error) {
	n := newcomer{resource, object, object.GetName() == "" && object.GetGenerateName() != ""}
	if object.GetResourceVersion() != "" {
		return n, apierrors.NewBadRequest("resourceVersion should not be set on objects to be created")
	}
	if !resource.Namespaced {
		object.SetNamespace("")
	}
	object.SetUID(uuid.NewUUID())
	object.SetCreationTimestamp(metav1.Now())
	object.SetDeletionTimestamp(nil)
	object.SetDeletionGracePeriodSeconds(nil)
	if resource.generations {
		object.SetGeneration(1)
	}
	if n.generated {
		generateName(object)
	}
	resource.rules.setDefaults(object)
	if err := resource.rules.admit(object); err != nil {
		return n, err
	}
	if problems := resource.rules.validate(object); len(problems) > 0 {
		return n, apierrors.NewInvalid(resource.groupKind(), object.GetName(), problems)
	}
	return n, nil
}

func generateName(object Object) {
	const longestName, suffix = 63, 5
	prefix := object.GetGenerateName()
	object.SetName(prefix[:min(len(prefix), longestName-suffix)] + rand.String(suffix))
}

// vacantKey wants the object's namespace to exist and its name to be free.
func (n newcomer) vacantKey(tx store.Tx) (keyspace.ObjectKey, error) {
	// As many as kube-apiserver makes: enough for a million names with one prefix.
	const draws = 8
	namespace := n.object.GetNamespace()
	if n.resource.Namespaced && tx.Get(namespaces.key("", namespace)) == nil {
		return "", Ref{Resource: namespaces, Name: namespace}.notFound()
	}
	for drawn := 1; ; drawn++ {
		if key := n.resource.key(namespace, n.object.GetName()); tx.Get(key) == nil {
			return key, nil
		}
		if !n.generated || drawn == draws {
			return "", apierrors.NewAlreadyExists(n.resource.GroupResource(), n.object.GetName())
		}
		generateName(n.object)
		// A namespace has its name as a label.
		n.resource.rules.setDefaults(n.object)
	}
}
