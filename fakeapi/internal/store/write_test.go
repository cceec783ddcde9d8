package store

import (
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

func TestAPatientWriteSharesTheNextCommitOrElseGoesAlone(t *testing.T) {
	opts := freshOptions(t)
	s := open(t, opts)
	check(t, s.WriteWithin(t.Context(), time.Millisecond, put(key(0), "alone")))

	queued, outcome := make(chan struct{}), make(chan error)
	go func() {
		outcome <- s.WriteWithin(t.Context(), time.Hour, func(tx Tx) error {
			defer close(queued)
			return put(key(1), "patient")(tx)
		})
	}()
	<-queued
	check(t, s.Write(t.Context(), put(key(2), "urgent")))
	check(t, <-outcome)

	stored, err := sharedEtcd.Get(t.Context(), opts.Prefix.Objects(), clientv3.WithPrefix())
	check(t, err)
	if kvs := stored.Kvs; len(kvs) != 3 || kvs[0].ModRevision == kvs[1].ModRevision || kvs[1].ModRevision != kvs[2].ModRevision {
		t.Errorf("etcd holds %v", kvs)
	}
}
