package store

import (
	"context"
	"time"

	"github.com/podstorm/podstorm/internal/keyspace"
)

const fenceInterval = time.Second

// awaitTakeover returns when ctx ends or another writer has claimed the prefix.
// The guard tells only a store that writes; an idle one would serve stale reads for ever.
func (s *Store) awaitTakeover(ctx context.Context, epoch uint64) {
	for {
		select {
		case <-time.After(fenceInterval):
		case <-ctx.Done():
			return
		}
		look, cancel := context.WithTimeout(ctx, attemptTimeout)
		reply, err := s.opts.KV.Get(look, s.opts.Prefix.Head())
		cancel()
		if err != nil || len(reply.Kvs) == 0 {
			continue
		}
		if head, err := keyspace.ParseHead(reply.Kvs[0].Value); err != nil || head.Epoch != epoch {
			return
		}
	}
}
