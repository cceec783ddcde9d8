package journal_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// unreliable fails deletions, after carrying them out or not.
type unreliable struct {
	clientv3.KV
	fails, deletes bool
}

func (u *unreliable) Delete(ctx context.Context, key string, opts ...clientv3.OpOption) (reply *clientv3.DeleteResponse, err error) {
	if !u.fails || u.deletes {
		reply, err = u.KV.Delete(ctx, key, opts...)
	}
	if u.fails {
		return nil, errors.New("no answer")
	}
	return reply, err
}

func TestTrimmingKeepsTheWholeHistory(t *testing.T) {
	ctx, dir, clusters := t.Context(), t.TempDir(), 0
	server, err := etcd.Start(ctx, dir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	rapid.Check(t, func(t *rapid.T) {
		clusters++
		kv, prefix := &unreliable{KV: server.Client()}, keyspace.NewPrefix(fmt.Sprint("/", clusters))
		archive, err := journal.NewArchive(journal.Reader{KV: kv, Prefix: prefix}, filepath.Join(dir, fmt.Sprint(clusters)))
		if err != nil {
			t.Fatal(err)
		}
		defer archive.Close()
		var want, got []journal.Change
		for _, records := range rapid.SliceOfN(rapid.IntRange(1, 128), 0, 4).Draw(t, "records") {
			var puts []clientv3.Op
			for range records {
				change := journal.Change{Version: uint64(len(want)), Op: journal.Created, Key: "pods/a/b", Object: fmt.Append(nil, len(want))}
				want = append(want, change)
				puts = append(puts, clientv3.OpPut(prefix.JournalRecord(change.Version), string(new(journal.Encoder).Encode([]journal.Change{change}))))
			}
			if _, err := kv.Txn(ctx).Then(puts...).Commit(); err != nil {
				t.Fatal(err)
			}
			kv.fails, kv.deletes = rapid.Bool().Draw(t, "fails"), rapid.Bool().Draw(t, "deletes")
			if err := archive.Trim(ctx); (err != nil) != kv.fails {
				t.Fatalf("trimming gave %v", err)
			}
			if left, err := kv.Get(ctx, prefix.Journal(), clientv3.WithPrefix(), clientv3.WithCountOnly()); err != nil || !kv.fails && left.Count > 0 {
				t.Fatalf("etcd still holds %v, %v", left, err)
			}
		}
		for change, err := range archive.History(ctx) {
			if got = append(got, change); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.EqualFunc(got, want, same) {
			t.Fatalf("wrote %d changes, and read %d or others", len(want), len(got))
		}
	})
}
