// Package apivalidation refuses what kube-apiserver 1.34 refuses, in its words.
// It covers metadata and the fields that scheduling reads, on defaulted objects.
package apivalidation

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// path is a field.Path that can be switched off: the children of the zero
// path are the zero path, and cost nothing.
type path struct{ *field.Path }

func (p path) child(name string) path {
	if p.Path == nil {
		return p
	}
	return path{p.Child(name)}
}

func (p path) index(i int) path {
	if p.Path == nil {
		return p
	}
	return path{p.Index(i)}
}

func (p path) key(key string) path {
	if p.Path == nil {
		return p
	}
	return path{p.Key(key)}
}

// checker collects the errors of one object.
type checker struct {
	errs      field.ErrorList
	withPaths bool
}

// validate runs check without field paths, which would be most of the cost of
// a valid object, and again with them if it finds anything.
func validate(check func(*checker)) field.ErrorList {
	var c checker
	if check(&c); len(c.errs) == 0 {
		return nil
	}
	c = checker{withPaths: true}
	check(&c)
	return c.errs
}

func (c *checker) root(name string) path {
	if !c.withPaths {
		return path{}
	}
	return path{field.NewPath(name)}
}

func (c *checker) add(errs ...*field.Error) { c.errs = append(c.errs, errs...) }

func (c *checker) required(at path, detail string) { c.add(field.Required(at.Path, detail)) }

func (c *checker) forbidden(at path, detail string) { c.add(field.Forbidden(at.Path, detail)) }

// invalid adds an error for each detail. It is generic so that a valid value is never boxed.
func invalid[T any](c *checker, at path, value T, details ...string) {
	for _, detail := range details {
		c.add(field.Invalid(at.Path, value, detail))
	}
}

func oneOf[T ~string](c *checker, at path, value T, supported ...T) {
	if !slices.Contains(supported, value) {
		c.add(field.NotSupported(at.Path, value, slices.Clone(supported)))
	}
}

// unique adds name to seen, and reports it if it was there.
func (c *checker) unique(at path, name string, seen map[string]bool) {
	if seen[name] {
		c.add(field.Duplicate(at.Path, name))
	}
	seen[name] = true
}
