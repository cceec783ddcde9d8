package store

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// MaxObjectBytes lets an object and its copy in the journal share one etcd request of 1.5 MiB.
const MaxObjectBytes = 700 << 10

const (
	// etcd takes 128 operations: these, the head, the journal record and the slots.
	maxBatchChanges = 125
	// maxQueuedChanges bounds memory while etcd is away and callers give up waiting.
	maxQueuedChanges = 100_000
)

// Object is an API object on its way into the store.
type Object interface {
	SetResourceVersion(string)
	Marshal() ([]byte, error)
}

// batch is the changes of one etcd transaction.
type batch struct {
	changes []journal.Change
	bytes   int
	storm   string
	slots   []uint64
	begun   time.Time
	// due says that a writer will wait no longer for company.
	due atomic.Bool
	// sealed says that the batch is on its way to etcd.
	sealed bool
	// err is set before done is closed.
	err  error
	done chan struct{}
}

type queuedChange struct {
	// object is nil after a deletion.
	object []byte
	batch  *batch
}

// Tx reads and changes the store as it will be once all queued writes are committed.
type Tx struct{ s *Store }

// Write runs change while no other writer does, and waits until all that it
// wrote or read is committed: even a refusal may rest on a queued write. The
// changes commit in order but not atomically, and an error from change undoes
// none of them. If ctx ends first, they may still commit.
func (s *Store) Write(ctx context.Context, change func(Tx) error) error {
	return s.WriteWithin(ctx, 0, change)
}

// WriteWithin is Write, but waits up to patience for another write to share its
// transaction. A small one costs etcd nearly as much as a full one.
func (s *Store) WriteWithin(ctx context.Context, patience time.Duration, change func(Tx) error) error {
	last, err := s.enqueue(change)
	if last == nil {
		return err
	}
	if patience > 0 {
		select {
		case <-time.After(patience):
		case <-last.done:
		}
	}
	last.due.Store(true)
	select {
	case s.wake <- struct{}{}:
	default:
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-last.done:
	}
	if last.err != nil {
		return last.err
	}
	return err
}

func (s *Store) enqueue(change func(Tx) error) (last *batch, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped != nil {
		return nil, s.stopped
	}
	if s.issued-s.version > maxQueuedChanges {
		return nil, ErrBusy
	}
	err = change(Tx{s})
	if len(s.queue) > 0 {
		last = s.queue[len(s.queue)-1]
	}
	return last, err
}

// Get returns the encoded object, or nil.
func (tx Tx) Get(key keyspace.ObjectKey) []byte {
	if change, ok := tx.s.queued[key]; ok {
		return change.object
	}
	return tx.s.committed(key)
}

// Keys yields the keys of a resource's objects for which match holds, in no order. Nothing may be written meanwhile.
func (tx Tx) Keys(resource string, match func(keyspace.ObjectKey) bool) iter.Seq[keyspace.ObjectKey] {
	return func(yield func(keyspace.ObjectKey) bool) {
		if t := tx.s.tables[resource]; t != nil {
			for key := range t.objects {
				if _, changed := tx.s.queued[key]; !changed && match(key) && !yield(key) {
					return
				}
			}
		}
		for key, change := range tx.s.queued {
			if change.object != nil && key.Resource() == resource && match(key) && !yield(key) {
				return
			}
		}
	}
}

// Consumed says whether an object was ever put for slot.
func (tx Tx) Consumed(slot Slot) bool { return tx.s.claimed[slot.Storm].has(slot.Number) }

// Put gives object the next version and stores it, consuming slot in the same
// transaction. It returns the object encoded.
func (tx Tx) Put(key keyspace.ObjectKey, object Object, slot Slot) ([]byte, error) {
	op := journal.Updated
	if tx.Get(key) == nil {
		op = journal.Created
	}
	return tx.s.queueChange(op, key, object, slot)
}

// Delete removes an object, which watchers see one last time as final.
func (tx Tx) Delete(key keyspace.ObjectKey, final Object) ([]byte, error) {
	return tx.s.queueChange(journal.Deleted, key, final, Slot{})
}

func (s *Store) queueChange(op journal.Op, key keyspace.ObjectKey, object Object, slot Slot) ([]byte, error) {
	if slot.Number == math.MaxUint64 {
		return nil, errSlotRange
	}
	object.SetResourceVersion(strconv.FormatUint(s.issued+1, 10))
	data, err := object.Marshal()
	if err != nil {
		return nil, err
	}
	if len(data) > MaxObjectBytes && op != journal.Deleted {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(data), MaxObjectBytes)
	}
	s.issued++
	size := len(s.opts.Prefix) + len(key) + len(data)
	b := s.batchFor(key, size, slot)
	b.changes = append(b.changes, journal.Change{Version: s.issued, Op: op, Key: key, Object: data})
	b.bytes += size
	if slot.Storm != "" {
		b.storm, b.slots = slot.Storm, append(b.slots, slot.Number)
		if s.claimed[slot.Storm] == nil {
			s.claimed[slot.Storm] = &slotSet{}
		}
		s.claimed[slot.Storm].add(slot.Number)
	}
	if op == journal.Deleted {
		s.queued[key] = queuedChange{nil, b}
	} else {
		s.queued[key] = queuedChange{data, b}
	}
	return data, nil
}

// batchFor returns the last batch if etcd would take it with one more change, or else a new one.
func (s *Store) batchFor(key keyspace.ObjectKey, size int, slot Slot) *batch {
	if len(s.queue) > 0 {
		b := s.queue[len(s.queue)-1]
		full := len(b.changes) == maxBatchChanges || b.bytes+size > MaxObjectBytes
		otherStorm := b.storm != "" && slot.Storm != "" && b.storm != slot.Storm
		if !b.sealed && !full && !otherStorm && s.queued[key].batch != b {
			return b
		}
	}
	b := &batch{begun: time.Now(), done: make(chan struct{})}
	s.queue = append(s.queue, b)
	return b
}
