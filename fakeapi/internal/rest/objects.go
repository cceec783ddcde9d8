package rest

import (
	"context"
	"net/http"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// answer returns a function that sends the outcome of a registry verb.
func (c call) answer(code int, kind *registry.Resource) func(stored []byte, err error) error {
	return func(stored []byte, err error) error {
		if err != nil {
			return err
		}
		body, err := c.format.object(nil, kind, stored)
		if err != nil {
			return err
		}
		c.w.Header().Set("Content-Type", c.format.contentType())
		c.w.WriteHeader(code)
		_, _ = c.w.Write(body)
		return nil
	}
}

// facet is what a URL reads and changes of an object: the object itself, or a subresource.
type facet struct {
	kind   *registry.Resource
	status bool
	read   func(registry.Ref) ([]byte, error)
	update func(context.Context, registry.Ref, registry.Edit) ([]byte, error)
}

func (f facet) verbs() verbs {
	return verbs{http.MethodGet: f.get, http.MethodPut: f.replace, http.MethodPatch: f.patch}
}

func (f facet) get(c call) error { return c.answer(http.StatusOK, f.kind)(f.read(c.Ref)) }

func (f facet) replace(c call) error {
	object, err := c.readObject(f.kind)
	if err != nil {
		return err
	}
	return f.edit(c, func(registry.Object) (registry.Object, error) { return object.DeepCopyObject().(registry.Object), nil })
}

func (f facet) edit(c call, apply func(registry.Object) (registry.Object, error)) error {
	return c.answer(http.StatusOK, f.kind)(f.update(c.Context(), c.Ref, registry.Edit{Apply: apply, Status: f.status, DryRun: c.dryRun}))
}

func (h *handler) create(c call) error {
	object, err := c.readObject(c.Resource)
	if err != nil {
		return err
	}
	if err := registry.PlaceIn(c.Ref, object); err != nil {
		return err
	}
	return c.answer(http.StatusCreated, c.Resource)(h.registry.Create(c.Context(), object, c.dryRun))
}
