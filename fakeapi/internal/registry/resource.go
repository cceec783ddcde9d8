package registry

import (
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Object is an API object of any kind.
type Object interface {
	metav1.Object
	runtime.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Resource describes one kind. Its defaults and its validation are those of
// the packages apidefaults and apivalidation.
type Resource struct {
	GroupVersion schema.GroupVersion
	Kind         string
	Plural       string
	ShortNames   []string
	Categories   []string
	Namespaced   bool
	// New returns an empty object of the kind.
	New func() Object
	// Actions are the subresources that take a POST.
	Actions []Action
	// AnswersWithDeleted says that a DELETE returns the object that is gone, and not a Status.
	AnswersWithDeleted bool

	// fields are those that selectors may name besides name and namespace.
	fields map[string]fieldReader
	// patience is how long a create may wait to share a commit.
	patience time.Duration
	// generations says that a changed spec raises metadata.generation.
	generations bool
	// orphans says that a delete with no propagation policy leaves the object's dependents.
	orphans bool
	// ownsNothing says that a delete ignores the propagation policy.
	ownsNothing bool
	// view is set if the objects are stored as another kind with the same Plural.
	view *view

	// Any of these may be nil.

	// admit completes a new object that has its defaults, or refuses it.
	admit func(r *Registry, object Object) error
	// admitUpdate does the same for a changed one.
	admitUpdate func(r *Registry, updated, old Object) error
	// beforeDelete removes what goes with the object, or refuses.
	beforeDelete func(r *Registry, tx store.Tx, object Object, dryRun bool) error
}

// Decode reads an object that a verb has returned.
func (r *Resource) Decode(data []byte) (Object, error) {
	object := r.New()
	return object, object.Unmarshal(data)
}

// HasStatus says whether the kind has a status subresource.
func (r *Resource) HasStatus() bool { return part(r.New(), statusPart).IsValid() }

// DeletesCollections says whether a DELETE may name the collection.
func (r *Resource) DeletesCollections() bool { return r.Plural != namespaces }

// GroupResource names the kind in errors.
func (r *Resource) GroupResource() schema.GroupResource {
	return r.GroupVersion.WithResource(r.Plural).GroupResource()
}

// GroupKind names the kind in errors about its fields.
func (r *Resource) GroupKind() schema.GroupKind { return r.GroupVersion.WithKind(r.Kind).GroupKind() }

func (r *Resource) key(namespace, name string) keyspace.ObjectKey {
	return keyspace.Key(r.Plural, namespace, name)
}

const specPart, statusPart = "Spec", "Status"

// part returns an object's Spec or Status, or the zero Value if it has none.
func part(object Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}
