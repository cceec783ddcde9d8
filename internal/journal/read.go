package journal

import (
	"context"
	"fmt"
	"iter"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// A record holds up to a transaction of objects, so its pages are shorter.
const recordsPerPage, objectsPerPage = 256, 10_000

// Reader reads a cluster straight from etcd, after its writer has stopped.
type Reader struct {
	KV     clientv3.KV
	Prefix keyspace.Prefix
}

// History yields every change in the journal, oldest first.
func (r Reader) History(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for entry, err := range etcd.Scan(ctx, r.KV, r.Prefix.Journal(), recordsPerPage) {
			if err != nil {
				yield(Change{}, err)
				return
			}
			changes, err := Decode(entry.Value)
			if err != nil {
				yield(Change{}, fmt.Errorf("journal record %s: %w", entry.Key, err))
				return
			}
			for _, change := range changes {
				if !yield(change, nil) {
					return
				}
			}
		}
	}
}

// Stored yields the Key and Object of everything that exists.
func (r Reader) Stored(ctx context.Context) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		prefix := r.Prefix.Objects()
		for entry, err := range etcd.Scan(ctx, r.KV, prefix, objectsPerPage) {
			if err != nil {
				yield(Change{}, err)
				return
			}
			if !yield(Change{Key: keyspace.ObjectKey(entry.Key[len(prefix):]), Object: entry.Value}, nil) {
				return
			}
		}
	}
}

// Head returns the version of the last change committed.
func (r Reader) Head(ctx context.Context) (uint64, error) {
	for entry, err := range etcd.Scan(ctx, r.KV, r.Prefix.Head(), 1) {
		if err != nil {
			return 0, err
		}
		head, err := keyspace.ParseHead(entry.Value)
		return head.Version, err
	}
	return 0, fmt.Errorf("etcd has no key %s", r.Prefix.Head())
}
