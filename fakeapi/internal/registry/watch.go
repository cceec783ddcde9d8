package registry

import (
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/journal"
)

// List returns the selected objects, ordered by namespace and name, and the version that they show.
func (r *Registry) List(s *Selection) ([]store.Item, uint64) {
	items, version := r.store.List(s.resource.Plural, s.matches)
	for i := range items {
		items[i].Object = s.resource.shown(items[i].Object)
	}
	return items, version
}

// Version returns that of the last change.
func (r *Registry) Version() uint64 { return r.store.Version() }

// CheckReached refuses a version that this cluster has not had, in the words that make clients list again.
func (r *Registry) CheckReached(version uint64) error {
	current := r.Version()
	if version <= current {
		return nil
	}
	err := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", version, current), 1)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version"}}
	return err
}

// Event is a change as one watcher sees it.
type Event struct {
	Type   watch.EventType
	Object []byte
}

// Watcher reads the changes to a Selection at its own pace.
type Watcher struct {
	selection *Selection
	cursor    *store.Cursor
	events    []Event
}

// Watch returns a Watcher of the changes after version.
func (r *Registry) Watch(s *Selection, version uint64) *Watcher {
	return &Watcher{selection: s, cursor: r.store.Follow(s.resource.Plural, version)}
}

// Version is the one up to which Next has returned every event.
func (w *Watcher) Version() uint64 { return w.cursor.Version() }

// Next returns the next few events, valid until the next call. With none,
// more is closed when there may be some.
func (w *Watcher) Next() (events []Event, more <-chan struct{}, err error) {
	const step = 256
	for w.events = w.events[:0]; len(w.events) == 0; {
		var changes []store.Event
		if changes, more, err = w.cursor.Next(step); err != nil {
			return nil, nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d", w.Version()))
		}
		if len(changes) == 0 {
			break
		}
		for i := range changes {
			if err := w.add(&changes[i]); err != nil {
				return nil, nil, err
			}
		}
	}
	return w.events, more, nil
}

// add shows an object that enters the selection as added, and one that leaves it as deleted.
func (w *Watcher) add(change *store.Event) error {
	resource := w.selection.resource
	was := change.Previous != nil && w.selection.matches(change.Key, change.Previous)
	is := change.Op != journal.Deleted && w.selection.matches(change.Key, change.Object)
	switch {
	case was && is:
		w.events = append(w.events, Event{watch.Modified, resource.shown(change.Object)})
	case is:
		w.events = append(w.events, Event{watch.Added, resource.shown(change.Object)})
	case was && change.Op == journal.Deleted:
		w.events = append(w.events, Event{watch.Deleted, resource.shown(change.Object)})
	case was:
		last, err := resource.Decode(resource.shown(change.Previous))
		if err != nil {
			return err
		}
		last.SetResourceVersion(strconv.FormatUint(change.Version, 10))
		data, err := last.Marshal()
		w.events = append(w.events, Event{watch.Deleted, data})
		return err
	}
	return nil
}
