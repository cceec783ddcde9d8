package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const (
	attemptTimeout = 5 * time.Second
	retryPause     = 50 * time.Millisecond
)

func (s *Store) commitLoop(ctx context.Context) {
	defer close(s.done)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func(epoch uint64) {
		s.awaitTakeover(ctx, epoch)
		stop(ErrFenced)
	}(s.head.Epoch)
	for {
		b := s.sealOldest(ctx)
		err := ErrClosed
		if b != nil {
			err = s.commit(ctx, b)
		}
		if err == nil {
			s.publish(b)
			// Watchers go first, and a writer that comes straight back joins the next batch.
			runtime.Gosched()
			continue
		}
		if errors.Is(context.Cause(ctx), ErrFenced) {
			err = ErrFenced
		}
		fatal := errors.Is(err, ErrClosed) || errors.Is(err, ErrFenced)
		s.failQueue(err, fatal)
		if fatal {
			return
		}
	}
}

// sealOldest waits for a batch that is due or can take no more. It returns nil once ctx has ended.
func (s *Store) sealOldest(ctx context.Context) *batch {
	for {
		s.mu.Lock()
		if len(s.queue) > 1 || len(s.queue) == 1 && s.queue[0].due.Load() {
			b := s.queue[0]
			b.sealed = true
			s.mu.Unlock()
			return b
		}
		s.mu.Unlock()
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Store) commit(ctx context.Context, b *batch) error {
	s.serial++
	next := s.head
	next.Serial, next.Version = s.serial, b.changes[len(b.changes)-1].Version
	ops := s.operations(b, next)
	var slots *slotSet
	if b.storm != "" {
		slots = s.consumed[b.storm].clone()
		for _, number := range b.slots {
			slots.add(number)
		}
		ops = append(ops, clientv3.OpPut(s.opts.Prefix.Slots()+b.storm, string(slots.encode())))
	}
	sent := time.Now()
	if err := s.settle(ctx, ops, next); err != nil {
		return err
	}
	s.metrics.transacted(b, sent)
	s.head = next
	if slots != nil {
		s.consumed[b.storm] = slots
	}
	return nil
}

func (s *Store) operations(b *batch, next keyspace.Head) []clientv3.Op {
	prefix, objects := s.opts.Prefix, s.opts.Prefix.Objects()
	ops := make([]clientv3.Op, 0, len(b.changes)+3)
	for _, change := range b.changes {
		if key := objects + string(change.Key); change.Op == journal.Deleted {
			ops = append(ops, clientv3.OpDelete(key))
		} else {
			ops = append(ops, clientv3.OpPut(key, string(change.Object)))
		}
	}
	if s.opts.KeepJournal {
		ops = append(ops, clientv3.OpPut(prefix.JournalRecord(b.changes[0].Version), string(s.encoder.Encode(b.changes))))
	}
	return append(ops, clientv3.OpPut(prefix.Head(), next.String()))
}

// settle sends the transaction until its outcome is known. Sending it again
// is safe: the guard lets it apply once, and the head then shows that it did.
func (s *Store) settle(ctx context.Context, ops []clientv3.Op, next keyspace.Head) error {
	for {
		if known, err := s.attempt(ctx, ops, next); known {
			return err
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return ErrClosed
		}
	}
}

func (s *Store) attempt(ctx context.Context, ops []clientv3.Op, next keyspace.Head) (known bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	key := s.opts.Prefix.Head()
	guard := clientv3.Compare(clientv3.Value(key), "=", s.head.String())
	reply, err := s.opts.KV.Txn(ctx).If(guard).Then(ops...).Else(clientv3.OpGet(key)).Commit()
	switch {
	case err == nil && (reply.Succeeded || holds(reply.Responses[0].GetResponseRange().Kvs, next)):
		return true, nil
	case err == nil:
		return true, ErrFenced
	case !isRefusal(err):
		return false, err
	}
	// etcd can apply a write and still answer that it has no space.
	head, readErr := s.opts.KV.Get(ctx, key)
	if readErr != nil {
		return isRefusal(readErr), fmt.Errorf("etcd refused the write: %w", err)
	}
	if holds(head.Kvs, next) {
		return true, nil
	}
	return true, fmt.Errorf("etcd refused the write: %w", err)
}

func holds(found []*mvccpb.KeyValue, head keyspace.Head) bool {
	return len(found) == 1 && string(found[0].Value) == head.String()
}

// isRefusal says that sending the same request again would not help.
func isRefusal(err error) bool {
	code := status.Code(err)
	if etcdErr, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		code = etcdErr.Code()
	}
	switch code {
	case codes.ResourceExhausted:
		return !errors.Is(err, rpctypes.ErrTooManyRequests)
	case codes.InvalidArgument, codes.PermissionDenied, codes.DataLoss:
		return true
	}
	return false
}

// publish shows a committed batch to readers, and then to its writers.
func (s *Store) publish(b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.apply(b.changes)
	for _, change := range b.changes {
		if s.queued[change.Key].batch == b {
			delete(s.queued, change.Key)
		}
	}
	s.queue[0] = nil
	s.queue = s.queue[1:]
	close(b.done)
}

// failQueue drops every queued write, since each may rest on the one that failed.
func (s *Store) failQueue(err error, stop bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.queue {
		b.err = err
		close(b.done)
	}
	clear(s.queued)
	s.queue, s.issued, s.claimed = nil, s.version, cloneSlots(s.consumed)
	if stop {
		s.stopped = err
	}
}
