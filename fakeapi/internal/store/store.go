package store

import (
	"context"
	"errors"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Errors that callers tell apart.
var (
	ErrClosed   = errors.New("the store is closed")
	ErrFenced   = errors.New("another fakeapi has taken over this etcd prefix")
	ErrBusy     = errors.New("too many writes are waiting for etcd")
	ErrTooLarge = errors.New("the object is too large")
	ErrExpired  = errors.New("the version is older than the watch cache")
)

// Options says where a store lives.
type Options struct {
	KV     clientv3.KV
	Prefix keyspace.Prefix
	// KeepJournal adds a journal record to each transaction.
	KeepJournal bool
	// WatchBytes bounds the events kept per resource; zero means 128 MiB.
	WatchBytes int
}

// Store is the only writer of its prefix.
type Store struct {
	opts Options
	// opened is the version that was loaded; no earlier event is known.
	opened  uint64
	metrics metrics

	// mu orders the writers and guards everything down to view.
	mu sync.Mutex
	// queue holds the uncommitted batches, oldest first.
	queue []*batch
	// queued is the newest uncommitted change of each key.
	queued map[keyspace.ObjectKey]queuedChange
	// issued is the version of the newest change, committed or not.
	issued uint64
	// claimed is the slots of consumed and queued changes, per storm.
	claimed map[string]*slotSet
	stopped error

	// view guards tables and version. Changing them takes mu as well, so writers read them freely.
	view    sync.RWMutex
	tables  map[string]*table
	version uint64

	// Only the committing goroutine uses these.
	head     keyspace.Head
	serial   uint64
	consumed map[string]*slotSet
	encoder  journal.Encoder

	wake   chan struct{}
	cancel context.CancelFunc
	done   chan struct{}
}

// Open takes over the prefix, fencing off any earlier writer, and loads it.
func Open(ctx context.Context, opts Options) (*Store, error) {
	if opts.WatchBytes == 0 {
		opts.WatchBytes = 128 << 20
	}
	s := &Store{
		opts:     opts,
		metrics:  newMetrics(),
		queued:   map[keyspace.ObjectKey]queuedChange{},
		tables:   map[string]*table{},
		consumed: map[string]*slotSet{},
		wake:     make(chan struct{}, 1),
		done:     make(chan struct{}),
	}
	if err := s.claimPrefix(ctx); err != nil {
		return nil, err
	}
	s.opened, s.version, s.issued = s.head.Version, s.head.Version, s.head.Version
	if err := errors.Join(s.loadObjects(ctx), s.loadSlots(ctx)); err != nil {
		return nil, err
	}
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go s.commitLoop(ctx)
	return s, nil
}

// Done is closed once the store has stopped: it was closed or fenced off.
func (s *Store) Done() <-chan struct{} { return s.done }

// Err says why the store has stopped, or is nil.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stopped
}

// Close fails the writes that are still queued.
func (s *Store) Close() {
	s.cancel()
	<-s.done
}
