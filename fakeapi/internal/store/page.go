package store

import (
	"cmp"
	"slices"

	"github.com/podstorm/podstorm/internal/keyspace"
)

// Range is a part of a list.
type Range struct {
	// Version is the one to show, which must not be in the future. Zero means the newest.
	Version uint64
	// After leaves out the keys up to and including it.
	After keyspace.ObjectKey
	// Limit is the most items to return. Zero means all.
	Limit int
}

// Page is the objects of a Range, in key order.
type Page struct {
	Items   []Item
	Version uint64
	// More says that the limit has left out objects that match.
	More bool
}

// Page is List for a Range. It gets an earlier version by undoing events, so nothing is
// kept for a client between its pages, and returns ErrExpired once those events are gone.
func (s *Store) Page(resource string, match func(keyspace.ObjectKey, []byte) bool, r Range) (Page, error) {
	items, later, version, err := s.snapshot(resource, r)
	if err != nil {
		return Page{}, err
	}
	// One beyond the limit shows whether there are more.
	keep := len(items) + len(later) + 1
	if r.Limit > 0 && r.Limit < keep {
		keep = r.Limit + 1
	}
	page := Page{Items: lowest(undo(items, later, r.After), match, keep), Version: version}
	if r.Limit > 0 && len(page.Items) > r.Limit {
		page.Items, page.More = page.Items[:r.Limit], true
	}
	return page, nil
}

// snapshot returns the present objects, and the events since the version of r.
func (s *Store) snapshot(resource string, r Range) (items []Item, later []Event, version uint64, err error) {
	s.view.RLock()
	defer s.view.RUnlock()
	t := s.tables[resource]
	if t == nil {
		t = &table{since: s.opened}
	}
	if version = cmp.Or(r.Version, s.version); version < t.since {
		return nil, nil, 0, ErrExpired
	}
	items = make([]Item, 0, len(t.objects))
	for key, object := range t.objects {
		items = append(items, Item{key, object})
	}
	return items, t.eventsAfter(version), version, nil
}

// undo returns the items behind the key after, as they were before the events.
func undo(items []Item, events []Event, after keyspace.ObjectKey) []Item {
	before := map[keyspace.ObjectKey][]byte{}
	for i := range slices.Backward(events) {
		if event := &events[i]; event.Key > after {
			before[event.Key] = event.Previous
		}
	}
	items = slices.DeleteFunc(items, func(item Item) bool {
		_, changed := before[item.Key]
		return changed || item.Key <= after
	})
	for key, object := range before {
		if object != nil {
			items = append(items, Item{key, object})
		}
	}
	return items
}

// lowest returns the first count items that match, in key order. A long list
// has many pages, so it neither sorts nor matches what cannot be among them.
func lowest(items []Item, match func(keyspace.ObjectKey, []byte) bool, count int) []Item {
	var bound keyspace.ObjectKey
	kept := items[:0]
	for _, item := range items {
		if (bound != "" && item.Key > bound) || !match(item.Key, item.Object) {
			continue
		}
		if kept = append(kept, item); len(kept) == 2*count {
			slices.SortFunc(kept, byKey)
			kept, bound = kept[:count], kept[count-1].Key
		}
	}
	slices.SortFunc(kept, byKey)
	return kept[:min(count, len(kept))]
}
