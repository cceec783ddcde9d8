package journal

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// A record holds up to a transaction of objects, so its pages are shorter.
const recordsPerPage, objectsPerPage = 256, 10_000

// Reader reads a cluster straight from etcd, after Fence.
type Reader struct {
	KV     clientv3.KV
	Prefix keyspace.Prefix
}

// History yields every change in the journal, oldest first.
func (r Reader) History(ctx context.Context) iter.Seq2[Change, error] {
	return r.historyFrom(ctx, "")
}

func (r Reader) historyFrom(ctx context.Context, key string) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for entry, err := range etcd.Scan(ctx, r.KV, r.Prefix.Journal(), recordsPerPage) {
			if err != nil {
				yield(Change{}, err)
				return
			}
			if string(entry.Key) < key {
				continue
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

// Fence keeps the writer from committing more, and returns the version of its last change.
// Killing it is not enough: a transaction that it had sent may still be on its way.
func (r Reader) Fence(ctx context.Context) (uint64, error) {
	for key := r.Prefix.Head(); ; {
		found, err := r.KV.Get(ctx, key)
		if err != nil {
			return 0, fmt.Errorf("read %s from etcd: %w", key, err)
		}
		if len(found.Kvs) == 0 {
			return 0, fmt.Errorf("etcd has no cluster under %s", r.Prefix)
		}
		head, err := keyspace.ParseHead(found.Kvs[0].Value)
		if err != nil {
			return 0, err
		}
		head.Epoch++
		unchanged := clientv3.Compare(clientv3.ModRevision(key), "=", found.Kvs[0].ModRevision)
		reply, err := r.KV.Txn(ctx).If(unchanged).Then(clientv3.OpPut(key, head.String())).Commit()
		switch {
		// A full etcd takes nothing from the writer either.
		case errors.Is(err, rpctypes.ErrNoSpace), err == nil && reply.Succeeded:
			return head.Version, nil
		case err != nil:
			return 0, fmt.Errorf("write %s to etcd: %w", key, err)
		}
	}
}
