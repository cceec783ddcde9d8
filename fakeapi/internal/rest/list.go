package rest

import (
	"fmt"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	optionscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	optionvalidation "k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// query is a checked list or watch request.
type query struct {
	internalversion.ListOptions
	selection *registry.Selection
	// version is ResourceVersion as a number, and 0 for "any" or "the newest".
	version uint64
}

func (h *handler) listOrWatch(c call) error {
	q, err := parseQuery(c)
	if err != nil {
		return err
	}
	if err := h.registry.CheckReached(q.version); err != nil {
		return err
	}
	if q.Watch {
		h.watch(c, q)
		return nil
	}
	return h.list(c, q)
}

func parseQuery(c call) (q query, err error) {
	if err := optionscheme.ParameterCodec.DecodeParameters(c.URL.Query(), metav1.SchemeGroupVersion, &q.ListOptions); err != nil {
		return q, apierrors.NewBadRequest(err.Error())
	}
	const streamingLists = true
	internalversion.SetListOptionsDefaults(&q.ListOptions, streamingLists)
	if problems := optionvalidation.ValidateListOptions(&q.ListOptions, streamingLists); len(problems) > 0 {
		return q, apierrors.NewInvalid(metav1.SchemeGroupVersion.WithKind("ListOptions").GroupKind(), "", problems)
	}
	if q.ResourceVersion != "" {
		if q.version, err = strconv.ParseUint(q.ResourceVersion, 10, 64); err != nil {
			return q, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version %q", q.ResourceVersion))
		}
	}
	q.selection, err = registry.Select(c.Resource, c.Namespace, q.LabelSelector, q.FieldSelector)
	return q, err
}

func (h *handler) list(c call, q query) error {
	part, err := q.part(c.Resource)
	if err != nil {
		return err
	}
	page, err := h.registry.Page(q.selection, part)
	if apierrors.IsResourceExpired(err) && q.Continue != "" {
		return continueExpired(part.After)
	}
	if err != nil {
		return err
	}
	c.sendList(page)
	return nil
}

func (c call) sendList(page store.Page) {
	items := page.Items
	out := newStream(c, c.format.contentType())
	out.add(c.format.listStart(out.pending, c.Resource, items, pageMeta(page)))
	for i := 0; i < len(items) && out.err == nil; i++ {
		out.add(c.format.listItem(out.pending, c.Resource, items[i].Object, i == 0))
	}
	out.add(c.format.listEnd(out.pending), nil)
	if out.flush(); out.err != nil {
		// The status is sent, so only a broken connection can say that the list is not whole.
		panic(http.ErrAbortHandler)
	}
}
