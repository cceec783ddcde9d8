package store

import (
	"context"
	"errors"
	"log"
	"os"
	"strconv"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// sharedEtcd has a prefix for each test.
var sharedEtcd clientv3.KV

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "etcd-")
	if err != nil {
		log.Fatal(err)
	}
	server, err := etcd.Start(context.Background(), dir, "")
	if err != nil {
		log.Fatal(err)
	}
	sharedEtcd = server.Client()
	m.Run()
	if err := errors.Join(server.Close(), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freshOptions(t *testing.T) Options {
	return Options{KV: sharedEtcd, Prefix: keyspace.NewPrefix(t.TempDir()), KeepJournal: true}
}

func open(t *testing.T, opts Options) *Store {
	t.Helper()
	s, err := Open(t.Context(), opts)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

// text is an object that is stored as "content@version".
type text struct{ content, version string }

func (o *text) SetResourceVersion(version string) { o.version = version }
func (o *text) Marshal() ([]byte, error)          { return []byte(o.content + "@" + o.version), nil }

func key(n int) keyspace.ObjectKey { return keyspace.Key("pods", "default", strconv.Itoa(n)) }

func everything(keyspace.ObjectKey, []byte) bool { return true }

func put(key keyspace.ObjectKey, content string) func(Tx) error {
	return func(tx Tx) error {
		_, err := tx.Put(key, &text{content: content}, Slot{})
		return err
	}
}

func remove(key keyspace.ObjectKey) func(Tx) error {
	return func(tx Tx) error {
		_, err := tx.Delete(key, &text{})
		return err
	}
}

// startWrite returns once change is queued, with where its outcome will arrive.
func startWrite(t *testing.T, s *Store, change func(Tx) error) <-chan error {
	queued, outcome := make(chan struct{}), make(chan error, 1)
	go func() {
		outcome <- s.Write(t.Context(), func(tx Tx) error {
			defer close(queued)
			return change(tx)
		})
	}()
	<-queued
	return outcome
}

func wantObject(t *testing.T, s *Store, key keyspace.ObjectKey, want string) {
	t.Helper()
	if got := string(s.Get(key)); got != want {
		t.Errorf("%s is %.40q, want %.40q", key, got, want)
	}
}

// fault stands between the store and etcd for one transaction, which send delivers.
type fault func(send func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error)

// faultyKV gives each transaction the next fault that is waiting, if any.
type faultyKV struct {
	clientv3.KV
	faults chan fault
}

func openFaulty(t *testing.T) (*Store, chan<- fault) {
	opts, faults := freshOptions(t), make(chan fault, 2)
	opts.KV = faultyKV{opts.KV, faults}
	return open(t, opts), faults
}

func (kv faultyKV) Txn(ctx context.Context) clientv3.Txn {
	select {
	case next := <-kv.faults:
		return faultyTxn{kv.KV.Txn(context.WithoutCancel(ctx)), next}
	default:
		return kv.KV.Txn(ctx)
	}
}

type faultyTxn struct {
	txn   clientv3.Txn
	fault fault
}

func (f faultyTxn) If(cs ...clientv3.Cmp) clientv3.Txn     { f.txn.If(cs...); return f }
func (f faultyTxn) Then(ops ...clientv3.Op) clientv3.Txn   { f.txn.Then(ops...); return f }
func (f faultyTxn) Else(ops ...clientv3.Op) clientv3.Txn   { f.txn.Else(ops...); return f }
func (f faultyTxn) Commit() (*clientv3.TxnResponse, error) { return f.fault(f.txn.Commit) }

func dropRequest(err error) fault {
	return func(func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) { return nil, err }
}

func dropReply(err error) fault {
	return func(send func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) {
		_, _ = send()
		return nil, err
	}
}

func deliver(send func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) {
	return send()
}

// startHeldWrite returns with the transaction of change on its way. It meets then after release.
func startHeldWrite(t *testing.T, s *Store, faults chan<- fault, change func(Tx) error, then fault) (outcome <-chan error, release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	faults <- func(send func() (*clientv3.TxnResponse, error)) (*clientv3.TxnResponse, error) {
		close(held)
		select {
		case <-released:
		case <-t.Context().Done():
		}
		return then(send)
	}
	outcome = startWrite(t, s, change)
	<-held
	return outcome, func() { close(released) }
}
