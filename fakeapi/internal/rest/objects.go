package rest

import (
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// answer returns a function that sends the outcome of a registry verb.
func (c call) answer(code int) func(stored []byte, err error) error {
	return func(stored []byte, err error) error {
		if err != nil {
			return err
		}
		body, err := c.format.object(nil, c.Resource, stored)
		if err != nil {
			return err
		}
		c.w.Header().Set("Content-Type", c.format.contentType())
		c.w.WriteHeader(code)
		_, _ = c.w.Write(body)
		return nil
	}
}

func isDryRun(values []string) (bool, error) {
	if problems := metavalidation.ValidateDryRun(field.NewPath("dryRun"), values); len(problems) > 0 {
		return false, apierrors.NewInvalid(metav1.SchemeGroupVersion.WithKind("Options").GroupKind(), "", problems)
	}
	return len(values) > 0, nil
}

func (h *handler) get(c call) error { return c.answer(http.StatusOK)(h.registry.Get(c.Ref)) }

func (h *handler) create(c call) error {
	object := c.Resource.New()
	if err := c.readInto(object, c.Resource.Kind); err != nil {
		return err
	}
	if err := registry.PlaceIn(c.Ref, object); err != nil {
		return err
	}
	return c.answer(http.StatusCreated)(h.registry.Create(c.Context(), object, c.dryRun))
}

func (h *handler) replace(status bool) func(call) error {
	return func(c call) error {
		object := c.Resource.New()
		if err := c.readInto(object, c.Resource.Kind); err != nil {
			return err
		}
		apply := func(registry.Object) (registry.Object, error) { return object.DeepCopyObject().(registry.Object), nil }
		return c.answer(http.StatusOK)(h.registry.Update(c.Context(), c.Ref, registry.Edit{Apply: apply, Status: status, DryRun: c.dryRun}))
	}
}

func (h *handler) delete(c call) error {
	mediaType, body, err := c.readBody()
	if err != nil {
		return err
	}
	var options metav1.DeleteOptions
	if len(body) > 0 {
		if _, err := decode(mediaType, body, &options, "DeleteOptions"); err != nil {
			return err
		}
	}
	dryRun, err := isDryRun(options.DryRun)
	if err != nil {
		return err
	}
	if c.dryRun || dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	deletion, err := h.registry.Delete(c.Context(), c.Ref, &options)
	return c.answer(http.StatusOK)(deletion.Object, err)
}

func (h *handler) act(action registry.Action) func(call) error {
	return func(c call) error {
		body := action.New()
		if err := c.readInto(body, action.Kind); err != nil {
			return err
		}
		if body.GetName() != c.Name {
			return apierrors.NewBadRequest("name in URL does not match name in " + action.Kind + " object")
		}
		if err := registry.PlaceIn(c.Ref, body); err != nil {
			return err
		}
		if err := action.Do(c.Context(), h.registry, body, c.dryRun); err != nil {
			return err
		}
		writeJSON(c.w, http.StatusCreated, metav1.Status{TypeMeta: statusType, Status: metav1.StatusSuccess, Code: http.StatusCreated})
		return nil
	}
}
