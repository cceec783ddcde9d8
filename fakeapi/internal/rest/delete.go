package rest

import (
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	optionscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// deleteOptions are in the body or, if that is empty, in the URL.
func (c call) deleteOptions() (*metav1.DeleteOptions, error) {
	mediaType, body, err := c.readBody()
	if err != nil {
		return nil, err
	}
	options := &metav1.DeleteOptions{}
	if len(body) > 0 {
		if _, err := decode(mediaType, body, options, "DeleteOptions"); err != nil {
			return nil, err
		}
	} else if err := optionscheme.ParameterCodec.DecodeParameters(c.URL.Query(), metav1.SchemeGroupVersion, options); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return options, registry.CheckDeleteOptions(options, c.dryRun)
}

func (h *handler) delete(c call) error {
	options, err := c.deleteOptions()
	if err != nil {
		return err
	}
	deletion, err := h.registry.Delete(c.Context(), c.Ref, options)
	if err != nil || !deletion.Gone || c.Resource.AnswersWithDeleted {
		return c.answer(http.StatusOK, c.Resource)(deletion.Object, err)
	}
	object, err := c.Resource.Decode(deletion.Object)
	if err != nil {
		return err
	}
	writeJSON(c.w, http.StatusOK, metav1.Status{
		TypeMeta: statusType, Status: metav1.StatusSuccess,
		Details: &metav1.StatusDetails{Name: c.Name, Group: c.Resource.GroupVersion.Group, Kind: c.Resource.Plural, UID: object.GetUID()},
	})
	return nil
}

func (h *handler) deleteCollection(c call) error {
	q, err := parseQuery(c)
	if err != nil {
		return err
	}
	options, err := c.deleteOptions()
	if err != nil {
		return err
	}
	part, err := q.part(c.Resource)
	if err != nil {
		return err
	}
	page, err := h.registry.Page(q.selection, part)
	if err != nil {
		return err
	}
	if err := h.registry.DeleteAll(c.Context(), c.Resource, page.Items, options); err != nil {
		return err
	}
	c.sendList(page)
	return nil
}
