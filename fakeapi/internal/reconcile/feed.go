package reconcile

import (
	"math"
	"time"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Feed is the changes to one resource, beginning with the objects that exist.
type Feed struct {
	store    *store.Store
	resource string
	cursor   *store.Cursor
	// more is closed once there is something new to Drain.
	more <-chan struct{}
	slow bool
}

// NewFeed follows a resource, named by its plural. It costs nothing before the first Drain.
func NewFeed(s *store.Store, resource string) *Feed { return &Feed{store: s, resource: resource} }

// NewSlowFeed is for a controller that seeks rare changes among many. It wakes
// that controller ten times a second at most, and not at each commit of a storm.
func NewSlowFeed(s *store.Store, resource string) *Feed {
	return &Feed{store: s, resource: resource, slow: true}
}

// Change has an object in protobuf before and after, and nil where it is absent.
type Change struct {
	Key           keyspace.ObjectKey
	Before, After []byte
	// Final is a deleted object as watchers saw it last.
	Final []byte
}

// Drain hands over every change so far that it has not handed over yet.
func (f *Feed) Drain(handle func(Change) error) error {
	if f.cursor == nil {
		items, version := f.store.List(f.resource, func(keyspace.ObjectKey, []byte) bool { return true })
		f.cursor = f.store.Follow(f.resource, version)
		for _, item := range items {
			if err := handle(Change{Key: item.Key, After: item.Object}); err != nil {
				return err
			}
		}
	}
	events, more, err := f.cursor.Next(math.MaxInt)
	f.more = more
	if f.slow && len(events) > 0 {
		rested := make(chan struct{})
		time.AfterFunc(100*time.Millisecond, func() { close(rested) })
		f.more = rested
	}
	for i := 0; i < len(events) && err == nil; i++ {
		c := Change{Key: events[i].Key, Before: events[i].Previous, After: events[i].Object}
		if events[i].Op == journal.Deleted {
			c.After, c.Final = nil, c.After
		}
		err = handle(c)
	}
	return err
}

// Skip passes over the changes so far, and says whether there were any.
func (f *Feed) Skip() (changed bool, err error) {
	err = f.Drain(func(Change) error {
		changed = true
		return nil
	})
	return changed, err
}

// Decode returns nil for an object that is absent.
func Decode[T any, P interface {
	*T
	registry.Object
}](data []byte) (P, error) {
	if data == nil {
		return nil, nil
	}
	object := P(new(T))
	return object, object.Unmarshal(data)
}

// Resource is the plural that the feed follows.
func (f *Feed) Resource() string { return f.resource }
