package cluster

import (
	"iter"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shelf is a map whose order depends only on its history, so that runs can be repeated.
type shelf[V any] struct {
	keys      []string
	values    []V
	positions map[string]int
}

func (s *shelf[V]) get(key string) (value V) {
	if at, ok := s.positions[key]; ok {
		return s.values[at]
	}
	return value
}

func (s *shelf[V]) put(key string, value V) {
	if at, ok := s.positions[key]; ok {
		s.values[at] = value
		return
	}
	if s.positions == nil {
		s.positions = map[string]int{}
	}
	s.positions[key], s.keys, s.values = len(s.keys), append(s.keys, key), append(s.values, value)
}

func (s *shelf[V]) remove(key string) {
	at, last := s.positions[key], len(s.keys)-1
	s.keys[at], s.values[at], s.positions[s.keys[last]] = s.keys[last], s.values[last], at
	delete(s.positions, key)
	clear(s.values[last:])
	s.keys, s.values = s.keys[:last], s.values[:last]
}

// store holds the objects of one Go type, by namespace and name.
type store struct {
	namespaces shelf[*shelf[metav1.Object]]
	size       int
	revision   uint64
	listeners  []func(old, object metav1.Object)
}

func (c *Cluster) storeOf(kind reflect.Type) *store {
	s := c.stores[kind]
	if s == nil {
		s = &store{}
		c.stores[kind] = s
	}
	return s
}

func (s *store) get(namespace, name string) metav1.Object {
	if names := s.namespaces.get(namespace); names != nil {
		return names.get(name)
	}
	return nil
}

func (s *store) all(yield func(metav1.Object) bool) {
	for _, names := range s.namespaces.values {
		for _, object := range names.values {
			if !yield(object) {
				return
			}
		}
	}
}

func (s *store) changed(old, object metav1.Object) {
	s.revision++
	for _, listener := range s.listeners {
		listener(old, object)
	}
}

// SetObject adds or updates a supporting object, such as a Service, which
// must not be modified afterwards. It returns the one that it replaces, if any.
func (c *Cluster) SetObject(object metav1.Object) (old metav1.Object) {
	s := c.storeOf(reflect.TypeOf(object))
	names := s.namespaces.get(object.GetNamespace())
	if names == nil {
		names = &shelf[metav1.Object]{}
		s.namespaces.put(object.GetNamespace(), names)
	}
	if old = names.get(object.GetName()); old == nil {
		s.size++
	}
	names.put(object.GetName(), object)
	s.changed(old, object)
	return old
}

// DeleteObject removes and returns the object of this type, namespace and name, or nil if there is none.
func (c *Cluster) DeleteObject(object metav1.Object) (old metav1.Object) {
	s := c.storeOf(reflect.TypeOf(object))
	if old = s.get(object.GetNamespace(), object.GetName()); old == nil {
		return nil
	}
	names := s.namespaces.get(object.GetNamespace())
	if names.remove(object.GetName()); len(names.keys) == 0 {
		s.namespaces.remove(object.GetNamespace())
	}
	s.size--
	s.changed(old, nil)
	return old
}

// ObjectsLike yields the objects of the same type as kind.
func (c *Cluster) ObjectsLike(kind metav1.Object) iter.Seq[metav1.Object] {
	return c.storeOf(reflect.TypeOf(kind)).all
}

// Table is a live view of the supporting objects of one type. They must not
// be set or deleted during an iteration.
type Table[T metav1.Object] struct{ store *store }

// TableOf returns the table for a pointer type such as *corev1.Service.
func TableOf[T metav1.Object](c *Cluster) *Table[T] {
	return &Table[T]{c.storeOf(reflect.TypeFor[T]())}
}

// Get finds an object. The namespace is empty for kinds that have none.
func (t *Table[T]) Get(namespace, name string) (T, bool) {
	object, ok := t.store.get(namespace, name).(T)
	return object, ok
}

// InNamespace yields the objects of one namespace.
func (t *Table[T]) InNamespace(namespace string) iter.Seq[T] {
	return func(yield func(T) bool) {
		names := t.store.namespaces.get(namespace)
		if names == nil {
			return
		}
		for _, object := range names.values {
			if !yield(object.(T)) {
				return
			}
		}
	}
}

// All yields every object.
func (t *Table[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		t.store.all(func(object metav1.Object) bool { return yield(object.(T)) })
	}
}

// Len counts the objects.
func (t *Table[T]) Len() int { return t.store.size }

// Revision rises with each change.
func (t *Table[T]) Revision() uint64 { return t.store.revision }

// OnChange tells listener of the objects present, and from then on of each
// change once the table shows it. Nil stands for absence.
func (t *Table[T]) OnChange(listener func(old, object T)) {
	untyped := func(old, object metav1.Object) {
		before, _ := old.(T)
		after, _ := object.(T)
		listener(before, after)
	}
	t.store.listeners = append(t.store.listeners, untyped)
	for object := range t.store.all {
		untyped(nil, object)
	}
}
