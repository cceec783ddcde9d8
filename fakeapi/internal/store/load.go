package store

import (
	"context"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// The etcd client waits for ever on a cluster that has gone.
const claimTimeout = 30 * time.Second

// claimPrefix raises the epoch, which fails the guard of every transaction
// that an earlier writer may still send.
func (s *Store) claimPrefix(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	key := s.opts.Prefix.Head()
	for {
		current, err := s.opts.KV.Get(ctx, key)
		if err != nil {
			return fmt.Errorf("read %s from etcd: %w", key, err)
		}
		previous, revision := keyspace.Head{Version: journal.FirstVersion - 1}, int64(0)
		if len(current.Kvs) > 0 {
			revision = current.Kvs[0].ModRevision
			if previous, err = keyspace.ParseHead(current.Kvs[0].Value); err != nil {
				return fmt.Errorf("etcd prefix %s: %w", s.opts.Prefix, err)
			}
		}
		s.head = keyspace.Head{Format: keyspace.FormatVersion, Epoch: previous.Epoch + 1, Version: previous.Version}
		unchanged := clientv3.Compare(clientv3.ModRevision(key), "=", revision)
		claim, err := s.opts.KV.Txn(ctx).If(unchanged).Then(clientv3.OpPut(key, s.head.String())).Commit()
		if err != nil {
			return fmt.Errorf("write %s to etcd: %w", key, err)
		}
		if claim.Succeeded {
			return nil
		}
	}
}

func (s *Store) loadObjects(ctx context.Context) error {
	for stored, err := range (journal.Reader{KV: s.opts.KV, Prefix: s.opts.Prefix}).Stored(ctx) {
		if err != nil {
			return err
		}
		s.tableFor(stored.Key.Resource()).objects[stored.Key] = stored.Object
	}
	return nil
}

func (s *Store) loadSlots(ctx context.Context) error {
	const pageSize = 100
	prefix := s.opts.Prefix.Slots()
	for entry, err := range etcd.Scan(ctx, s.opts.KV, prefix, pageSize) {
		if err != nil {
			return err
		}
		slots, err := decodeSlots(entry.Value)
		if err != nil {
			return fmt.Errorf("etcd key %s: %w", entry.Key, err)
		}
		s.consumed[string(entry.Key[len(prefix):])] = slots
	}
	s.claimed = cloneSlots(s.consumed)
	return nil
}
