package registry

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// newcomer is a valid object that is not yet stored.
type newcomer struct {
	resource *Resource
	object   Object
	// generated says that the server chose the name, and may choose another.
	generated bool
}

// prepareNew does all of a create that needs no lock.
func (r *Registry) prepareNew(unknown runtime.Object) (newcomer, error) {
	resource, err := r.resourceOf(unknown)
	if err != nil {
		return newcomer{}, err
	}
	object := unknown.(Object)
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
	apidefaults.Object(object)
	if resource.admit != nil {
		if err := resource.admit(r, object); err != nil {
			return n, err
		}
	}
	if problems := apivalidation.Object(object); len(problems) > 0 {
		return n, apierrors.NewInvalid(resource.GroupKind(), object.GetName(), problems)
	}
	return n, nil
}

func generateName(object Object) {
	const longestName, suffix = 63, 5
	prefix := object.GetGenerateName()
	object.SetName(prefix[:min(len(prefix), longestName-suffix)] + rand.String(suffix))
}

// put returns the object as it is stored.
func (n newcomer) put(tx store.Tx, slot store.Slot, dryRun bool) ([]byte, error) {
	key, err := n.vacantKey(tx)
	switch {
	case err != nil:
		return nil, err
	case dryRun:
		return n.resource.storable(n.object).Marshal()
	}
	return tx.Put(key, n.resource.storable(n.object), slot)
}

// vacantKey wants the object's namespace to be open and its name to be free.
func (n newcomer) vacantKey(tx store.Tx) (keyspace.ObjectKey, error) {
	// As many as kube-apiserver makes: enough for a million names with one prefix.
	const draws = 8
	namespace := n.object.GetNamespace()
	if err := checkNamespace(tx, Ref{n.resource, namespace, n.object.GetName()}); err != nil {
		return "", err
	}
	for drawn := 1; ; drawn++ {
		key := n.resource.key(namespace, n.object.GetName())
		holder := tx.Get(key)
		if holder == nil {
			return key, nil
		}
		if !n.generated || drawn == draws {
			err := apierrors.NewAlreadyExists(n.resource.GroupResource(), n.object.GetName())
			if protofield.Deletion.Bytes(holder) != nil {
				err.ErrStatus.Message = "object is being deleted: " + err.ErrStatus.Message
			}
			return "", err
		}
		generateName(n.object)
		// A namespace has its name as a label.
		apidefaults.Object(n.object)
	}
}
