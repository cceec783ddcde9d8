package yamldoc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// fields are the keys of a struct type.
type fields struct {
	names []string
	index map[string][]int
}

var fieldsByType sync.Map

// fieldsOf follows encoding/json: embedded structs are inlined, and an outer field hides an inner one.
func fieldsOf(t reflect.Type) *fields {
	if known, ok := fieldsByType.Load(t); ok {
		return known.(*fields)
	}
	f := &fields{index: map[string][]int{}}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			inner := fieldsOf(field.Type)
			for _, name := range inner.names {
				f.add(name, slices.Concat(field.Index, inner.index[name]))
			}
		case field.IsExported() && name != "-":
			f.add(cmp.Or(name, field.Name), field.Index)
		}
	}
	fieldsByType.Store(t, f)
	return f
}

func (f *fields) add(name string, index []int) {
	known, present := f.index[name]
	if !present {
		f.names = append(f.names, name)
	}
	if !present || len(index) < len(known) {
		f.index[name] = index
	}
}

func (f *fields) example() string {
	var entries []string
	for _, name := range f.names[:min(len(f.names), 3)] {
		entries = append(entries, name+": ...")
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// pathsTo finds key in the structs below t, down to depth levels.
func pathsTo(key string, t reflect.Type, depth int) (paths []string) {
	f := fieldsOf(t)
	for _, name := range f.names {
		inner := t.FieldByIndex(f.index[name]).Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() != reflect.Struct {
			continue
		}
		if _, found := fieldsOf(inner).index[key]; found {
			paths = append(paths, name)
		} else if depth > 1 {
			for _, rest := range pathsTo(key, inner, depth-1) {
				paths = append(paths, name+"."+rest)
			}
		}
	}
	return paths
}
