package etcd

import (
	"context"
	"fmt"
	"iter"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Status asks the first member that answers.
func Status(ctx context.Context, client *clientv3.Client) (_ *clientv3.StatusResponse, err error) {
	for _, endpoint := range client.Endpoints() {
		probe, cancel := context.WithTimeout(ctx, connectTimeout)
		status, statusErr := client.Status(probe, endpoint)
		cancel()
		if statusErr == nil {
			return status, nil
		}
		err = fmt.Errorf("etcd at %s: %w", endpoint, statusErr)
	}
	return nil, err
}

// pageTimeout keeps a reader from waiting for ever on an etcd that has gone.
const pageTimeout = 30 * time.Second

// Scan yields the keys under prefix in order, reading pageSize of them at a
// time. The pages are not one snapshot, so nobody may be writing there.
func Scan(ctx context.Context, kv clientv3.KV, prefix string, pageSize int64) iter.Seq2[*mvccpb.KeyValue, error] {
	return func(yield func(*mvccpb.KeyValue, error) bool) {
		end := clientv3.GetPrefixRangeEnd(prefix)
		for from := prefix; ; {
			pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
			page, err := kv.Get(pageCtx, from, clientv3.WithRange(end), clientv3.WithLimit(pageSize))
			cancel()
			if err != nil {
				yield(nil, fmt.Errorf("read %s from etcd: %w", prefix, err))
				return
			}
			for _, entry := range page.Kvs {
				if !yield(entry, nil) {
					return
				}
			}
			if !page.More {
				return
			}
			from = string(page.Kvs[len(page.Kvs)-1].Key) + "\x00"
		}
	}
}
