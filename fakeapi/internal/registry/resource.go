// Package registry gives stored objects Kubernetes' semantics. One set of
// verbs serves every kind; a kind is a Resource that says how it differs.
package registry

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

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

// Resource describes one kind.
type Resource struct {
	GroupVersion schema.GroupVersion
	Kind         string
	Plural       string
	ShortNames   []string
	Categories   []string
	Namespaced   bool
	// Actions are the subresources that take a POST.
	Actions []Action

	// fields are those that selectors may name besides name and namespace.
	fields map[string]fieldReader
	// generations says that a changed spec raises metadata.generation.
	generations bool
	rules       rules
}

// Resources lists every kind that is served.
var Resources = []*Resource{namespaces, nodes, pods}

// New returns an empty object of the kind.
func (r *Resource) New() Object { return r.rules.new() }

// Decode reads a stored object.
func (r *Resource) Decode(data []byte) (Object, error) {
	object := r.New()
	return object, object.Unmarshal(data)
}

// HasStatus says whether the kind has a status subresource.
func (r *Resource) HasStatus() bool { return part(r.New(), statusPart).IsValid() }

// GroupResource names the kind in errors.
func (r *Resource) GroupResource() schema.GroupResource {
	return r.GroupVersion.WithResource(r.Plural).GroupResource()
}

func (r *Resource) groupKind() schema.GroupKind { return r.GroupVersion.WithKind(r.Kind).GroupKind() }

func (r *Resource) key(namespace, name string) keyspace.ObjectKey {
	return keyspace.Key(r.Plural, namespace, name)
}

const specPart, statusPart = "Spec", "Status"

// part returns an object's Spec or Status, or the zero Value if it has none.
func part(object Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}

// rules is a kind's own behaviour with its type erased.
type rules interface {
	new() Object
	owns(runtime.Object) bool
	setDefaults(Object)
	admit(Object) error
	validate(Object) field.ErrorList
	validateUpdate(updated, old Object) field.ErrorList
	beforeDelete(r *Registry, tx store.Tx, object Object, dryRun bool) error
}

// rulesFor is the behaviour of the kind T. Any function may be nil.
type rulesFor[T any, P interface {
	*T
	Object
}] struct {
	Default func(P)
	// Admit gives a new object its first status, or refuses it.
	Admit    func(P) error
	Validate func(P) field.ErrorList
	// ValidateUpdate takes the place of Validate for an update.
	ValidateUpdate func(updated, old P) field.ErrorList
	// BeforeDelete removes what goes with the object, or refuses.
	BeforeDelete func(r *Registry, tx store.Tx, object P, dryRun bool) error
}

func (rulesFor[T, P]) new() Object { return P(new(T)) }

func (rulesFor[T, P]) owns(object runtime.Object) bool {
	_, ok := object.(P)
	return ok
}

func (r rulesFor[T, P]) setDefaults(object Object) {
	if r.Default != nil {
		r.Default(object.(P))
	}
}

func (r rulesFor[T, P]) admit(object Object) error {
	if r.Admit == nil {
		return nil
	}
	return r.Admit(object.(P))
}

func (r rulesFor[T, P]) validate(object Object) field.ErrorList {
	if r.Validate == nil {
		return nil
	}
	return r.Validate(object.(P))
}

func (r rulesFor[T, P]) validateUpdate(updated, old Object) field.ErrorList {
	if r.ValidateUpdate == nil {
		return r.validate(updated)
	}
	return r.ValidateUpdate(updated.(P), old.(P))
}

func (r rulesFor[T, P]) beforeDelete(registry *Registry, tx store.Tx, object Object, dryRun bool) error {
	if r.BeforeDelete == nil {
		return nil
	}
	return r.BeforeDelete(registry, tx, object.(P), dryRun)
}
