package store

import (
	"cmp"
	"slices"
	"sort"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Event is a committed change.
type Event struct {
	journal.Change
	// Previous is the object before the change, or nil if it was created.
	Previous []byte
}

func (e *Event) size() int {
	const overhead = 128
	return overhead + len(e.Object) + len(e.Previous)
}

// table is the committed state of one resource, and its recent events.
type table struct {
	objects map[keyspace.ObjectKey][]byte
	// events has every change after version since. Its elements never change,
	// so watchers read a slice of it without the lock and delay nobody.
	events     []Event
	since      uint64
	eventBytes int
	// changed is closed and replaced when events grows.
	changed chan struct{}
}

// tableFor needs both locks, or a store that is not yet shared.
func (s *Store) tableFor(resource string) *table {
	t := s.tables[resource]
	if t == nil {
		t = &table{objects: map[keyspace.ObjectKey][]byte{}, since: s.opened, changed: make(chan struct{})}
		s.tables[resource] = t
	}
	return t
}

// apply takes the changes of the oldest batch in the queue.
func (s *Store) apply(changes []journal.Change) {
	s.metrics.committed(s.queue[0])
	s.view.Lock()
	defer s.view.Unlock()
	var touched []*table
	for _, change := range changes {
		t := s.tableFor(change.Key.Resource())
		t.apply(change, s.opts.WatchBytes)
		if !slices.Contains(touched, t) {
			touched = append(touched, t)
		}
	}
	s.version = changes[len(changes)-1].Version
	for _, t := range touched {
		close(t.changed)
		t.changed = make(chan struct{})
	}
}

func (t *table) apply(change journal.Change, maxEventBytes int) {
	event := Event{change, t.objects[change.Key]}
	if change.Op == journal.Deleted {
		delete(t.objects, change.Key)
	} else {
		t.objects[change.Key] = change.Object
	}
	t.events = append(t.events, event)
	for t.eventBytes += event.size(); t.eventBytes > maxEventBytes; t.events = t.events[1:] {
		t.since = t.events[0].Version
		t.eventBytes -= t.events[0].size()
	}
}

func (t *table) eventsAfter(version uint64) []Event {
	return t.events[sort.Search(len(t.events), func(i int) bool { return t.events[i].Version > version }):]
}

// committed needs either lock.
func (s *Store) committed(key keyspace.ObjectKey) []byte {
	if t := s.tables[key.Resource()]; t != nil {
		return t.objects[key]
	}
	return nil
}

// Version returns that of the last committed change.
func (s *Store) Version() uint64 {
	s.view.RLock()
	defer s.view.RUnlock()
	return s.version
}

// Get returns the encoded object, or nil. Callers must not change it.
func (s *Store) Get(key keyspace.ObjectKey) []byte {
	s.view.RLock()
	defer s.view.RUnlock()
	return s.committed(key)
}

// Item is a stored object.
type Item struct {
	Key    keyspace.ObjectKey
	Object []byte
}

func byKey(a, b Item) int { return cmp.Compare(a.Key, b.Key) }

// List returns the objects of a resource that match, in key order, as they were at version.
func (s *Store) List(resource string, match func(keyspace.ObjectKey, []byte) bool) (items []Item, version uint64) {
	s.view.RLock()
	if t := s.tables[resource]; t != nil {
		items = make([]Item, 0, len(t.objects))
		for key, object := range t.objects {
			items = append(items, Item{key, object})
		}
	}
	version = s.version
	s.view.RUnlock()

	items = slices.DeleteFunc(items, func(item Item) bool { return !match(item.Key, item.Object) })
	slices.SortFunc(items, byKey)
	return items, version
}

// Changed returns a channel that is closed by the next change to a resource, before its writer is answered.
func (s *Store) Changed(resource string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.Lock()
	defer s.view.Unlock()
	return s.tableFor(resource).changed
}

// Cursor follows the events of one resource.
type Cursor struct {
	store   *Store
	table   *table
	version uint64
}

// Follow returns a cursor on the events after version, which must not be in the future.
func (s *Store) Follow(resource string, version uint64) *Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.Lock()
	defer s.view.Unlock()
	return &Cursor{s, s.tableFor(resource), version}
}

// Version is the one up to which Next has returned every event.
func (c *Cursor) Version() uint64 { return c.version }

// Next returns up to limit events that are waiting. With none, more is closed
// when there are some. It returns ErrExpired if the cursor fell too far behind.
func (c *Cursor) Next(limit int) (events []Event, more <-chan struct{}, err error) {
	c.store.view.RLock()
	defer c.store.view.RUnlock()
	if c.version < c.table.since {
		return nil, nil, ErrExpired
	}
	events = c.table.eventsAfter(c.version)
	if len(events) > limit {
		events, c.version = events[:limit], events[limit-1].Version
	} else {
		c.version = c.store.version
	}
	return events, c.table.changed, nil
}
