package controllers

import (
	"math"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// feed is the changes to one resource, beginning with the objects that exist.
type feed struct {
	store    *store.Store
	resource string
	cursor   *store.Cursor
	// more is closed once there is something new to drain.
	more <-chan struct{}
}

// change has an object in protobuf before and after, and nil where it is absent.
type change struct {
	key           keyspace.ObjectKey
	before, after []byte
}

// drain hands over every change so far that it has not handed over yet.
func (f *feed) drain(handle func(change) error) error {
	if f.cursor == nil {
		items, version := f.store.List(f.resource, func(keyspace.ObjectKey, []byte) bool { return true })
		f.cursor = f.store.Follow(f.resource, version)
		for _, item := range items {
			if err := handle(change{key: item.Key, after: item.Object}); err != nil {
				return err
			}
		}
	}
	events, more, err := f.cursor.Next(math.MaxInt)
	f.more = more
	for i := 0; i < len(events) && err == nil; i++ {
		c := change{events[i].Key, events[i].Previous, events[i].Object}
		if events[i].Op == journal.Deleted {
			c.after = nil
		}
		err = handle(c)
	}
	return err
}

// skip passes over the changes so far, and says whether there were any.
func (f *feed) skip() (changed bool, err error) {
	err = f.drain(func(change) error {
		changed = true
		return nil
	})
	return changed, err
}

// decode returns nil for an object that is absent.
func decode[T any, P interface {
	*T
	registry.Object
}](data []byte) (P, error) {
	if data == nil {
		return nil, nil
	}
	object := P(new(T))
	return object, object.Unmarshal(data)
}
