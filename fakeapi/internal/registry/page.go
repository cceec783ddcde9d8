package registry

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// Page returns a part of what List returns, or returned at an earlier version.
func (r *Registry) Page(s *Selection, part store.Range) (store.Page, error) {
	if part == (store.Range{}) {
		items, version := r.List(s)
		return store.Page{Items: items, Version: version}, nil
	}
	if err := r.CheckReached(part.Version); err != nil {
		return store.Page{}, err
	}
	page, err := r.store.Page(s.resource.Plural, s.matches, part)
	if errors.Is(err, store.ErrExpired) {
		return page, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d", part.Version))
	}
	for i := range page.Items {
		page.Items[i].Object = s.resource.shown(page.Items[i].Object)
	}
	return page, err
}
